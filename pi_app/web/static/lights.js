// The table's lights on the page: in the header as a strip shows them, and elsewhere as the pins do.

import { $, h } from "./dom.js";
import { onEvent, onState } from "./feed.js";

const PINNED_SEATS = 6;
const MOST_SEATS = 12;
const LED_COLOURS = [null, "blue", "green", "cyan", "red", "magenta", "yellow", "white"]; // by red, green and blue as bits
const header = $("lights");
let lit = {};

export function showLights(pins) {
  for (const light of document.querySelectorAll("[data-pin]")) {
    if (!light.matches("#lights .lamp")) light.classList.toggle("on", Boolean(pins[light.dataset.pin]?.on));
  }
  const name = LED_COLOURS[4 * pins.red.on + 2 * pins.green.on + pins.blue.on];
  for (const light of document.querySelectorAll(".pins .status-light")) glow(light, name && `var(--light-${name})`);
}

/** A lamp for each pin, which `showLights` keeps up to date. */
export const pinLamps = () =>
  h(
    "div",
    { class: "lights pins", "aria-hidden": "true" },
    h("span", { class: "buzzer", "data-pin": "buzzer" }, "♪"),
    h("span", { class: "status-light" }),
    Array.from({ length: PINNED_SEATS }, (_, seat) => h("span", { class: "lamp", "data-pin": `seat${seat + 1}` })),
  );

function glow(lamp, colour, level = 1) {
  lamp.classList.toggle("on", Boolean(colour));
  lamp.style.setProperty("--glow", colour ?? "");
  lamp.style.opacity = level ** 0.45; // a level is in light, and a screen is not linear
}

/** The status light is number 0, and the seats follow. */
const paint = () => header.querySelectorAll(".status-light, .lamp").forEach((lamp, number) => glow(lamp, ...(lit[number] ?? [])));

onEvent("lights", (now) => {
  lit = now;
  paint();
});

onState(({ seats }) => {
  const wanted = Math.min(Math.max(PINNED_SEATS, ...Object.values(seats ?? {})), MOST_SEATS);
  const lamps = [...header.querySelectorAll(".lamp")];
  for (const lamp of lamps.slice(wanted)) lamp.remove();
  for (let seat = lamps.length; seat < wanted; seat++) header.append(h("span", { class: "lamp" }));
  header.classList.toggle("crowded", wanted > PINNED_SEATS);
  paint();
});
