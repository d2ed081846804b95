// The live picture with the calibration drawn over it. It takes taps, or arrow keys and Enter.

import { fill, svg } from "../dom.js";
import { fractionAt, livePicture, within } from "../live.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function markablePicture(onTap) {
  const view = livePicture();
  const marks = svg("svg", { "aria-hidden": "true" });
  const sight = svg("circle", { class: "sight", r: 9, cx: "50%", cy: "50%" });
  let aim = [0.5, 0.5];

  view.classList.add("markable");
  view.append(marks, svg("svg", { "aria-hidden": "true" }, sight));
  view.tabIndex = 0;
  view.setAttribute("role", "application");
  view.setAttribute("aria-label", "The picture. Arrow keys aim, faster with Shift, and Enter marks.");
  view.onclick = (tap) => onTap(fractionAt(view, tap));
  view.onkeydown = (key) => {
    const way = ARROWS[key.key];
    if (way) aim = aim.map((part, n) => within(part + way[n] * (key.shiftKey ? 0.1 : 0.01)));
    else if (key.key === "Enter" || key.key === " ") onTap(aim);
    else return;
    key.preventDefault();
    sight.setAttribute("cx", percent(aim[0]));
    sight.setAttribute("cy", percent(aim[1]));
  };

  const show = (corners, stations) =>
    fill(
      marks,
      corners.map((corner, n) => line(corner, corners[(n + 1) % corners.length])),
      corners.map((corner) => dot(corner, 5)),
      stations.map(({ seat, anchor, player }) => [
        player && line(anchor, player),
        player && dot(player, 3),
        dot(anchor, 11),
        svg("text", { x: percent(anchor[0]), y: percent(anchor[1]) }, String(seat)),
      ]),
    );
  return { view, show };
}

const percent = (part) => `${part * 100}%`;
const dot = ([x, y], r) => svg("circle", { cx: percent(x), cy: percent(y), r });
const line = ([x1, y1], [x2, y2]) =>
  svg("line", { x1: percent(x1), y1: percent(y1), x2: percent(x2), y2: percent(y2) });
