// Each player has a counter: their initial, in the colour of their seat.

import { h } from "./dom.js";

const COLOURS = 12;

/** `seat` counts from 1. */
export function counter(name, seat) {
  if (!name || !seat) return null;
  const initial = Intl.Segmenter ? [...new Intl.Segmenter().segment(name)][0].segment : [...name][0];
  const disc = h("span", { class: "counter", "aria-hidden": "true", "data-initial": initial });
  disc.style.setProperty("--seat", `var(--seat-${((seat - 1) % COLOURS) + 1})`);
  return disc;
}
