// A throw's photo: whole, with its dice marked, or close up on one die.

import { svg } from "./dom.js";

export function marked(seen) {
  const [width, height] = seen.size;
  const boxes = (seen.dice ?? [])
    .filter(({ box }) => box)
    .map(({ box: [left, top, right, bottom], doubt }) =>
      svg("rect", { x: left, y: top, width: right - left, height: bottom - top, rx: 4, class: doubt && "doubt" }),
    );
  const about = { class: "photo", role: "img", "aria-label": "The throw, as the camera saw it" };
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, ...about }, photo(seen), boxes);
}

export function closeUp(seen, [left, top, right, bottom]) {
  const side = 1.25 * Math.max(right - left, bottom - top);
  const viewBox = [(left + right - side) / 2, (top + bottom - side) / 2, side, side].join(" ");
  return svg("svg", { class: "close-up", viewBox, "aria-hidden": "true" }, photo(seen));
}

const photo = ({ picture, size: [width, height] }) => svg("image", { href: picture, width, height });
