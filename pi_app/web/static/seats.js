// Each player has a counter: their initial, in the colour of their seat.

import { h } from "./dom.js";

export function counter(players, name) {
  const seat = players.indexOf(name);
  if (seat < 0) return null;
  const initial = Intl.Segmenter ? [...new Intl.Segmenter().segment(name)][0].segment : [...name][0];
  const disc = h("span", { class: "counter", "aria-hidden": "true", "data-initial": initial });
  disc.style.setProperty("--hue", (42 + seat * 150) % 360);
  return disc;
}
