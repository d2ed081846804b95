// What the table wants to know: the open question, the throws behind it, and a void throw.

import { play } from "./api.js";
import { dice, die } from "./dice.js";
import { $, fill, h, onChange } from "./dom.js";
import { closeUp, marked } from "./photo.js";
import { settle } from "./settle.js";

const MOST_SHOWN = 6; // of the waiting throws
const queue = h("div", { class: "queue" });

export function showQuestion(state) {
  $("question").hidden = !state.question;
  drawQuestion(state.question);
  drawQueue(state.waiting);
  $("void").hidden = !state.void;
  drawVoid(state.void);
}

const heading = (kicker, text) => [h("small", { class: "whose" }, kicker), h("h2", {}, text)];

const drawQuestion = onChange((question) => {
  if (!question) return fill($("question"));
  const answer = (move) => play(move, question.id);
  const button = (words, move) =>
    h("button", { class: move === question.guess && "primary", onclick: () => answer(move) }, words);
  fill($("question"), (question.kind === "choice" ? aboutBuild : aboutThrow)(question, button, answer), queue);
  $("question").scrollIntoView({ block: "nearest" });
});

function shape(kind) {
  const drawn = die(Number(kind.slice(1)), kind);
  drawn.setAttribute("aria-hidden", "true");
  return drawn;
}

const aboutBuild = (question, button) => [
  heading("Please check", question.text),
  question.picture && marked(question, question.dice[0]?.box),
  h("div", { class: "rows controls" }, question.choices.map(({ words, move, kind }) => button([kind && shape(kind), words], move))),
];

function aboutThrow(question, button, answer) {
  const { owners = [], player, fallen = [] } = question;
  const whose = owners.length ? "the roll-off" : player ? `${player}'s throw` : "this throw";
  const fell = (move) => button(move === "fallen" ? "It fell off" : `${move.slice("fallen ".length)} dropped it`, move);
  return [
    heading(`Please check ${whose}`, question.text),
    settle(question, answer),
    h("div", { class: "buttons minor" }, fallen.map(fell), player && button("Throw again", "void"), button("Not a throw", "discard")),
  ];
}

const drawVoid = onChange((thrown) => {
  if (!thrown) return fill($("void"));
  const overrule = (values) => play(`overrule ${values}`.trim(), thrown.id);
  const culprit = thrown.picture && thrown.dice.find(({ doubt, box }) => doubt && box);
  const why = h("div", {}, heading("Why it did not count", thrown.text));
  const title = h("div", { class: "askew" }, culprit && closeUp(thrown, culprit.box), why);
  const byHand = () => fill($("void"), title, settle(thrown, overrule));
  const shown = h("span", { class: "dice" }, dice(thrown.dice.map((each) => each.value), thrown.dice.map((each) => each.kind)));
  fill(
    $("void"),
    title,
    h(
      "div",
      { class: "buttons" },
      thrown.guess && h("button", { onclick: () => overrule("") }, "Count it anyway ", shown),
      h("button", { onclick: byHand }, thrown.guess ? "Other faces…" : "Count it anyway…"),
    ),
    thrown.picture && marked(thrown),
  );
});

const drawQueue = onChange((waiting) => {
  const throws = waiting.slice(0, MOST_SHOWN).map(({ dice: values, kinds, picture }) =>
    h("figure", {}, picture && h("img", { src: picture, alt: "" }), h("div", { class: "dice" }, dice(values, kinds))),
  );
  const many = waiting.length === 1 ? "One more is" : `${waiting.length} more are`;
  fill(queue, waiting.length > 0 && [h("small", {}, `${many} waiting behind this.`), h("div", {}, throws)]);
});
