// Beetle: each player's drawing so far, and what each throw draws.

import { die } from "../dice.js";
import { h, svg } from "../dom.js";
import { register } from "../panel.js";

const pair = (draw) => [draw(-1), draw(1)];
const leg = (y, knee, foot) => pair((side) => ["path", { d: `M${22 * side} ${y}l${17 * side} ${knee}l${9 * side} ${foot}` }]);

// The shapes of each part, in the order that they are earned. Later parts are drawn on top.
const SHAPES = {
  leg: [...leg(-4, -6, -14), ...leg(14, 0, 12), ...leg(30, 9, 17)],
  antenna: pair((side) => ["path", { d: `M${6 * side} -36q${2 * side} -18 ${19 * side} -19` }]),
  head: [["ellipse", { cy: -24, rx: 17, ry: 15 }]],
  body: [["ellipse", { cy: 18, rx: 27, ry: 35 }]],
  wing: pair((side) => ["path", { d: `M${side} -12q${31 * side} 0 ${27 * side} 36q${-4 * side} 22 ${-23 * side} 28z` }]),
  eye: pair((side) => ["circle", { cx: 7.5 * side, cy: -28, r: 4 }]),
};

register("beetle", {
  picture: (state, name) => drawing(state.panel.beetles[name]),
  score: (state, name) => [state.scores[name], h("small", {}, `/${state.panel.parts.reduce((sum, { many }) => sum + many, 0)}`)],
  board: ({ panel }) => h("div", { class: "legend" }, panel.parts.map((each) => h("div", {}, die(each.throw), h("small", {}, each.part)))),
  emblem: () => drawing({ body: 1, head: 1, leg: 6, wing: 2, eye: 2, antenna: 2 }),
});

function drawing(drawn) {
  const shapes = Object.entries(SHAPES).flatMap(([part, each]) =>
    each.map(([shape, place], nth) => svg(shape, { ...place, class: nth < (drawn[part] ?? 0) ? part : "to-come" })),
  );
  const label = Object.entries(drawn).map(([part, many]) => `${part} ${many}`).join(", ") || "nothing yet";
  return svg("svg", { class: "beetle", viewBox: "-60 -62 120 124", role: "img", "aria-label": label }, shapes);
}
