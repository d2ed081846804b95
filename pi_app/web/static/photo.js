// A throw's photo: whole, with its dice marked, or close up on one die.

import { svg } from "./dom.js";

/** With `near`, a box, only the part of the photo round that box is shown. */
export function marked(seen, near) {
  const boxes = (seen.dice ?? [])
    .filter(({ box }) => box)
    .map(({ box: [left, top, right, bottom], doubt }) =>
      svg("rect", { x: left, y: top, width: right - left, height: bottom - top, rx: 4, class: doubt && "doubt" }),
    );
  const about = { class: "photo", role: "img", "aria-label": "The throw, as the camera saw it" };
  const viewBox = part(seen.size, near);
  const picture = svg("svg", { viewBox: viewBox.join(" "), ...about }, photo(seen), boxes);
  picture.style.setProperty("--shape", viewBox[2] / viewBox[3]);
  return picture;
}

export function closeUp(seen, [left, top, right, bottom]) {
  const side = 1.25 * Math.max(right - left, bottom - top);
  const viewBox = [(left + right - side) / 2, (top + bottom - side) / 2, side, side].join(" ");
  return svg("svg", { class: "close-up", viewBox, "aria-hidden": "true" }, photo(seen));
}

function part([width, height], near) {
  if (!near) return [0, 0, width, height];
  const [left, top, right, bottom] = near;
  const tall = Math.min(height, 4 * Math.max(right - left, bottom - top));
  const wide = Math.min(width, 1.6 * tall);
  const start = (middle, length, whole) => Math.max(0, Math.min(middle - length / 2, whole - length));
  return [start((left + right) / 2, wide, width), start((top + bottom) / 2, tall, height), wide, tall];
}

const photo = ({ picture, size: [width, height] }) => svg("image", { href: picture, width, height });
