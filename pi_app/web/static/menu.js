// What lies behind More. The rarer sheets are fetched when they are first opened.

import { may, post, toast } from "./api.js";
import { entry, toggle } from "./controls.js";
import { fill, h, onChange } from "./dom.js";
import { onState } from "./feed.js";
import { idle } from "./games.js";
import { KEYS } from "./keys.js";
import { prefer, preference } from "./preferences.js";
import { openSheet } from "./sheet.js";
import { applyTheme, THEMES } from "./theme.js";
import { typeMove } from "./typing.js";

export async function openByName(name) {
  try {
    (await import(`./sheets/${name}.js`)).open();
  } catch (error) {
    toast("The table cannot be reached. Reload the page when it can.");
    throw error;
  }
}

export function openMenu() {
  openSheet({
    title: "The table",
    draw(body) {
      const draw = onChange((now) => fill(body, may("player") && forPlayers(now), forThisPhone()));
      return onState((now) =>
        draw({ idle: idle(now), over: now.over, game: now.game, silent: now.silent, why: now.silent_because }),
      );
    },
  });
}

function forPlayers({ idle, over, game, silent, why }) {
  const move = (words, text) => h("button", { "data-move": text }, words);
  const sheet = (picture, label, name) => entry(picture, label, () => openByName(name));
  const setSilent = (on) => post("/api/silent", { silent: on });
  return [
    h(
      "div",
      { class: "buttons grid" },
      h("button", { onclick: () => typeMove() }, "Type a move"),
      over && move("Rematch", "rematch"),
      !idle && !over && [
        move("Skip this turn", "skip"),
        game === "dice" ? move("Table bumped", "bump") : move("A die fell off", "fallen"),
        move("End the game", "end"),
      ],
    ),
    h(
      "div",
      { class: "entries" },
      toggle("Silent mode", why ?? "No buzzer, and no phone speaks", silent, setSilent),
      !idle && sheet("people", "Players", "players"),
      sheet("invite", "Invite a phone or TV", "invite"),
      sheet("clock", "History", "history"),
      sheet(may("owner") ? "sliders" : "key", "Set-up", "owner"),
    ),
  ];
}

function forThisPhone() {
  const onchange = ({ target }) => (prefer("theme", target.value), applyTheme());
  const choices = Object.entries(THEMES).map(([value, words]) =>
    h("option", { value, selected: value === preference("theme", "auto") }, words),
  );
  return h(
    "div",
    { class: "entries" },
    h("label", { class: "entry" }, h("span", {}, "Colours"), h("select", { onchange }, choices)),
    entry("keys", "Keyboard", () => openSheet({ title: "Keyboard", draw: drawKeys })),
  );
}

function drawKeys(body) {
  const set = (on) => (prefer("keys", on), drawKeys(body));
  const keys = Object.entries(KEYS).flatMap(([key, [words]]) => [h("dt", {}, h("kbd", {}, key.toUpperCase())), h("dd", {}, words)]);
  fill(body, h("dl", { class: "keys" }, keys), toggle("Single-key shortcuts", null, preference("keys", true), set));
}
