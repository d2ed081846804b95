// The pins, real or mock, as lights on the page.

import { $ } from "./dom.js";

export function showLights(pins) {
  for (const light of document.querySelectorAll("[data-pin]")) {
    light.classList.toggle("on", pins[light.dataset.pin].on);
  }
  const colours = [pins.red.on, pins.green.on, pins.blue.on];
  $("status-light").classList.toggle("on", colours.includes(true));
  $("status-light").style.setProperty("--glow", `rgb(${colours.map((on) => (on ? 245 : 70))})`);
}
