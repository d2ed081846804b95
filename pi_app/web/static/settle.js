// Settling a doubtful throw: each die's picture beside the faces that it may show.

import { die, facesOf, numeral } from "./dice.js";
import { fill, h } from "./dom.js";
import { faces } from "./faces.js";
import { closeUp, marked } from "./photo.js";

const LIKELIEST = 6; // faces shown at first, of a die that has more

/** `seen` is a question or a void throw. `answer` is given the dice, written as a move. */
export function settle(seen, answer) {
  const part = h("div", { class: "rows" });
  const kinds = Object.keys(seen.faces);
  const owners = seen.owners ?? [];
  const blank = () => ({ value: null, kind: kinds.includes("d6") ? "d6" : kinds[0] });
  const rows = seen.dice.map((each) => ({ ...each }));
  const { counts } = seen;
  while (rows.length < (counts.find((count) => count >= rows.length) ?? 0)) rows.push(blank());
  const fits = () => counts.includes(rows.length);
  const unsure = rows.length === 1 ? rows : rows.filter((row) => row.doubt || row.value === null);
  // When one die is all that is in doubt, a tap on its face is the whole answer.
  let lone = unsure.length === 1 && fits() ? unsure[0] : null;

  const move = () => rows.map(({ value, kind }) => (seen.kind === "roll" ? `${kind}:${value}` : value)).join(" ");
  const change = (words, act, more = {}) => h("button", { class: "quiet", onclick: () => (act(), draw()), ...more }, words);

  const other = kinds.length > 1 ? "Another face or kind" : "Another face";
  const opener = (row, words, more) =>
    !row.opened && (kinds.length > 1 || facesOf(row.kind).length > LIKELIEST) && change(words, () => (row.opened = true), more);

  function rowOf(row) {
    const place = rows.indexOf(row);
    const owner = rows.length === owners.length && owners[place];
    const label = owner || `Die ${place + 1}`;
    const choose = (face) => {
      row.value = face;
      lone ? answer(move()) : draw();
    };
    const spare = !lone && !owner && rows.length > Math.min(...counts, rows.length);
    const all = facesOf(row.kind);
    const likely = [...new Set([row.value, ...(row.likely ?? []), ...all])].filter((face) => all.includes(face));
    const offered = row.opened || all.length <= LIKELIEST ? all : (row.first ??= likely.slice(0, LIKELIEST));
    return [
      h(
        "div",
        { class: `die-row${lone && !row.opened ? " lone" : ""}` },
        row.box && seen.picture ? closeUp(seen, row.box) : die(row.value, row.kind),
        faces(label, row.value, choose, row.kind, offered),
        !lone && opener(row, "…", { "aria-label": `${other}: ${label}` }),
        spare && change("✕", () => rows.splice(place, 1), { "aria-label": `Leave out die ${place + 1}` }),
      ),
      row.opened && kinds.length > 1 && kindOf(row, label),
    ];
  }

  function kindOf(row, label) {
    function onchange({ target }) {
      row.kind = target.value;
      if (!facesOf(row.kind).includes(row.value)) row.value = null;
      draw();
    }
    return h("select", { "aria-label": `Kind of ${label}`, onchange }, kinds.map((kind) => h("option", { selected: kind === row.kind }, kind)));
  }

  function countButtons() {
    if (!fits() || rows.some((row) => row.value === null)) return [];
    const button = (words, text, primary) => h("button", { class: primary && "primary", onclick: () => answer(text) }, words);
    if (rows.length !== owners.length) {
      return [button(`Count ${rows.map(({ value, kind }) => numeral(value, kind)).join(", ")}`, move(), true)];
    }
    const [first, second] = rows.map((row) => row.value);
    const order = (a, b, primary) => button(`${owners[0]} ${a}, ${owners[1]} ${b}`, `${a} ${b}`, primary);
    return [order(first, second, true), first !== second && order(second, first, false)];
  }

  function draw() {
    return fill(
      part,
      !lone?.box && seen.picture && marked(seen),
      (lone ? [lone] : rows).map(rowOf),
      h(
        "div",
        { class: "links" },
        lone && [opener(lone, other), change("The whole throw", () => (lone = null))],
        !lone && rows.length < Math.max(0, ...counts) && change("Add a die", () => rows.push(blank())),
      ),
      h("div", { class: "buttons" }, countButtons()),
    );
  }

  return draw();
}
