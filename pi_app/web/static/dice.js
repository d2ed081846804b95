// Dice, drawn as dice.

import { svg } from "./dom.js";

// Places on a three by three grid, counted along the rows.
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

// Each kind as seen from above: its outline, its top face, the other edges, and its numeral's place.
const TEN = { outline: "50,2 97,44 95,64 50,98 5,64 3,44", top: "50,2 82,62 50,82 18,62", edges: "M18 62 5 64M82 62l13 2M50 82v16", y: 65, size: 36 };
const SHAPES = {
  d4: { outline: "50,6 98,92 2,92", y: 80, size: 46 },
  d8: { outline: "50,1 94,68 50,99 6,68", top: "50,1 94,68 6,68", y: 62, size: 42 },
  d10: TEN,
  d100: TEN,
  d12: { outline: "50,2 78,11 96,35 96,65 78,89 50,98 22,89 4,65 4,35 22,11", top: "50,15 83,39 71,78 29,78 17,39", edges: "M50 15V2M83 39l13-4M71 78l7 11M29 78l-7 11M17 39 4 35", y: 63, size: 38 },
  d20: { outline: "50,2 93,26 93,74 50,98 7,74 7,26", top: "50,13 86,74 14,74", edges: "M50 2v11M7 26l43-13 43 13-7 48h7M86 74 50 98 14 74H7M7 26l7 48", y: 67, size: 33 },
};

const upTo = (most) => Array.from({ length: most }, (_, place) => place + 1);

export const facesOf = (kind = "d6") =>
  kind === "d100" ? upTo(10).map((face) => (face - 1) * 10) : upTo(Number(kind.slice(1)));

export const numeral = (value, kind) => (kind === "d100" && value === 0 ? "00" : String(value ?? "?"));

/** A value of null is one that was not read, and "" leaves the face blank. */
export function die(value, kind) {
  const shape = SHAPES[kind];
  const label = value === "" ? kind ?? "d6" : `${shape ? `${kind}: ` : ""}${value ?? "unread"}`;
  const about = { class: "die", viewBox: "0 0 100 100", role: "img", "aria-label": label };
  return svg("svg", about, shape ? polyhedron(shape, numeral(value, kind)) : cube(value));
}

/** A throw. Where `kinds` says nothing, a die is a d6. */
export const dice = (values, kinds) => (values ?? []).map((value, place) => die(value, kinds?.[place]));

function cube(value) {
  const pip = (place) =>
    svg("circle", { cx: 27 + 23 * (place % 3), cy: 25 + 22 * Math.floor(place / 3), r: value === 1 ? 12 : 8.5, class: value === 1 && "ace" });
  return [
    svg("rect", { class: "body", x: 2, y: 2, width: 96, height: 96, rx: 20 }),
    svg("rect", { class: "top", x: 3, y: 3, width: 94, height: 88, rx: 19 }),
    PIPS[value]?.map(pip) ?? svg("text", { x: 50, y: 68, "font-size": 60 }, numeral(value)),
  ];
}

const polyhedron = ({ outline, top, edges, y, size }, words) => [
  svg("polygon", { class: "body", points: outline }),
  svg("polygon", { class: "top facet", points: top ?? outline }),
  edges && svg("path", { class: "facet", d: edges }),
  svg("text", { x: 50, y, "font-size": size }, words),
];
