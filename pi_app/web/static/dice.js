// Dice, drawn as dice.

import { svg } from "./dom.js";

// Places on a three by three grid, counted along the rows.
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

export function die(value) {
  const pips = (PIPS[value] ?? []).map((place) =>
    svg("circle", { cx: 27 + 23 * (place % 3), cy: 27 + 23 * Math.floor(place / 3), r: 9 }),
  );
  return svg(
    "svg",
    { class: "die", viewBox: "0 0 100 100", role: "img", "aria-label": value ?? "unread" },
    svg("rect", { x: 2, y: 2, width: 96, height: 96, rx: 20 }),
    value ? pips : svg("text", { x: 50, y: 72 }, "?"),
  );
}
