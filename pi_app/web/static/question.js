// The open question: its picture, the dice to settle, and the throws waiting behind it.

import { play } from "./api.js";
import { die } from "./dice.js";
import { $, fill, h, onChange, svg } from "./dom.js";
import { faces } from "./faces.js";

const queue = h("div", { class: "queue" });

export function showQuestion(state) {
  $("question").hidden = !state.question;
  drawQuestion(state.question);
  drawQueue(state.waiting);
}

const drawQuestion = onChange((question) => {
  if (!question) return fill($("question"));
  const rows = question.dice.map((seen) => ({ ...seen }));
  const whole = question.counts.find((count) => count >= rows.length) ?? 0;
  while (rows.length < whole) rows.push({ value: null });
  const unsure = rows.length === 1 ? rows : rows.filter((row) => row.doubt || !row.value);
  const fits = () => question.counts.includes(rows.length);
  // When one die is all that is in doubt, a tap on its face is the whole answer.
  let lone = unsure.length === 1 && fits() ? unsure[0] : null;

  const answer = (move) => play(move, question.id);
  const values = () => rows.map((row) => row.value);
  const button = (words, move, primary = move === question.guess) =>
    h("button", { class: primary && "primary", onclick: () => answer(move) }, words);
  const change = (words, act, more = {}) =>
    h("button", { class: "quiet", onclick: () => (act(), draw()), ...more }, words);

  function rowOf(row) {
    const place = rows.indexOf(row);
    const owner = rows.length === question.owners.length && question.owners[place];
    const choose = (face) => {
      row.value = face;
      lone ? answer(values().join(" ")) : draw();
    };
    const spare = !lone && rows.length > Math.min(...question.counts, 9) && !owner;
    return h(
      "div",
      { class: "die-row" },
      row.box && question.picture ? closeUp(question, row.box) : die(row.value),
      faces(owner || `Die ${place + 1}`, row.value, choose),
      spare && change("✕", () => rows.splice(place, 1), { "aria-label": `Leave out die ${place + 1}` }),
    );
  }

  function countButtons() {
    if (!fits() || values().includes(null)) return [];
    const [first, second] = values();
    if (rows.length !== question.owners.length) {
      return [button(`Count ${values().join(", ")}`, values().join(" "), true)];
    }
    const order = (a, b, primary) =>
      button(`${question.owners[0]} ${a}, ${question.owners[1]} ${b}`, `${a} ${b}`, primary);
    return [order(first, second, true), first !== second && order(second, first, false)];
  }

  function draw() {
    const fallen = question.fallen.map((move) =>
      button(move === "fallen" ? "It fell off" : `${move.slice("fallen ".length)} dropped it`, move),
    );
    fill(
      $("question"),
      h("small", { class: "whose" }, `Please check ${question.owners.length ? "the roll-off" : `${question.player}'s throw`}`),
      h("h2", {}, question.text),
      question.picture && marked(question),
      h("div", { class: "rows" }, (lone ? [lone] : rows).map(rowOf)),
      lone && rows.length > 1 && change("Change the other dice", () => (lone = null)),
      !lone && rows.length < Math.max(...question.counts) && change("Add a die", () => rows.push({ value: null })),
      h("div", { class: "buttons" }, countButtons()),
      h("div", { class: "buttons" }, fallen, button("Throw again", "void"), button("Not a throw", "discard")),
      queue,
    );
  }

  draw();
  $("question").scrollIntoView({ block: "nearest" });
});

const drawQueue = onChange((waiting) => {
  const throws = waiting.map(({ dice, picture }) =>
    h("figure", {}, picture && h("img", { src: picture, alt: "" }), h("div", { class: "dice" }, dice.map(die))),
  );
  const many = waiting.length === 1 ? "One later throw is" : `${waiting.length} later throws are`;
  fill(queue, waiting.length > 0 && [h("p", {}, `${many} waiting.`), h("div", {}, throws)]);
});

function marked(question) {
  const [width, height] = question.size;
  const boxes = question.dice
    .filter((seen) => seen.box)
    .map(({ box: [left, top, right, bottom], doubt }) =>
      svg("rect", { x: left, y: top, width: right - left, height: bottom - top, class: doubt && "doubt" }),
    );
  const about = { class: "photo", role: "img", "aria-label": "The throw, as the camera saw it" };
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, ...about }, photo(question), boxes);
}

function closeUp(question, [left, top, right, bottom]) {
  const side = 1.25 * Math.max(right - left, bottom - top);
  const viewBox = [(left + right - side) / 2, (top + bottom - side) / 2, side, side].join(" ");
  return svg("svg", { class: "close-up", viewBox, "aria-hidden": "true" }, photo(question));
}

const photo = ({ picture, size: [width, height] }) => svg("image", { href: picture, width, height });
