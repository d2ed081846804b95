// Light or dark, as the device or the player likes it, and dim for DICE.

import { onState, state } from "./feed.js";
import { gameCalled } from "./games.js";
import { preference } from "./preferences.js";

export const THEMES = { auto: "As this device", light: "Light", dark: "Dark", dim: "Dim" };
const daylight = matchMedia("(prefers-color-scheme: light)");
const inAddress = new URLSearchParams(location.search).get("theme");

export function applyTheme() {
  const root = document.documentElement;
  const chosen = inAddress in THEMES ? inAddress : preference("theme", "auto");
  const byItself = gameCalled(state()?.game)?.silent ? "dim" : daylight.matches && !root.className ? "light" : "dark";
  root.dataset.theme = chosen === "auto" ? byItself : chosen;
}

daylight.onchange = applyTheme;
onState(applyTheme);
applyTheme();
