// What the table wants to know: the open question, its answers, and the throws behind it.

import { play } from "./api.js";
import { dice, die } from "./dice.js";
import { $, fill, h, onChange, setText, toTop } from "./dom.js";
import { marked } from "./photo.js";
import { watchAgain } from "./replay.js";
import { settle } from "./settle.js";

const MOST_SHOWN = 6; // of the waiting throws
const SHORT = { fallen: "It fell off", void: "Throw again" }; // the heading says whose throw it is
const remark = h("small", { class: "remark" }); // the call, which would show it, has made way
const whose = h("small", { class: "whose" });

/** Dice were thrown before any could count, so the game's own move comes first. */
export const tooSoon = (question) => question.counts?.length === 0;

export function showQuestion({ question, waiting, notice }) {
  $("question").hidden = $("answers").hidden = !question;
  document.body.classList.toggle("asked", Boolean(question));
  $("question").dataset.about = $("answers").dataset.about = question?.id;
  drawQuestion(question);
  drawQueue(waiting);
  if (!question) return;
  const { kind, owners, player } = question;
  const about = kind === "choice" ? "" : owners?.length ? " the roll-off" : player ? ` ${player}'s throw` : " this throw";
  setText(remark, notice);
  setText(whose, `Please check${about}${waiting.length ? ` · ${waiting.length} more waiting` : ""}`);
}

const drawQuestion = onChange((question) => {
  if (!question) return [$("question"), $("answers")].forEach((each) => fill(each));
  const answer = (move) => play(move, { question: question.id });
  const button = (words, move) => h("button", { class: move === question.guess && "primary", onclick: () => answer(move) }, words);
  const plain = Boolean(question.choices) || tooSoon(question);
  const photo = question.picture && h("div", { class: "evidence" }, marked(question, question.kind === "choice" && question.dice[0]?.box));
  const [evidence, counting] = plain ? [photo] : settle(question, answer);
  $("question").classList.toggle("choice", plain);
  fill($("question"), remark, h("div", { class: "lead" }, whose, watchAgain(question.picture)), h("h2", {}, question.text), evidence);
  fill($("answers"), counting, question.kind === "throw" && question.choices && whichKept(question, answer), question.kind === "choice" ? aboutBuild(question, button) : otherAnswers(question, button));
  toTop();
});

function aboutBuild({ choices }, button) {
  const shape = (kind) => h("span", { "aria-hidden": "true" }, die(Number(kind.slice(1)), kind));
  return h("div", { class: "answers choices" }, choices.map(({ words, move, kind }) => button([kind && shape(kind), words], move)));
}

/** Each choice's move begins with the dice that were kept. */
function whichKept({ choices, dice: all }, answer) {
  const kept = (move) => move.split(" ").slice(0, all.filter(({ box }) => !box).length).map(Number);
  const choice = ({ move, words }) => h("button", { "aria-label": words, onclick: () => answer(move) }, h("span", { class: "dice" }, dice(kept(move))));
  return h("div", { class: "answers kept" }, choices.map(choice));
}

function otherAnswers({ answers }, button) {
  const dropped = (name) => h("span", { class: "for" }, h("bdi", {}, name), " dropped it");
  const label = ({ move, words }) => (move.startsWith("fallen ") ? dropped(move.slice("fallen ".length)) : (SHORT[move] ?? words));
  return h("div", { class: "answers others" }, answers.map((each) => button(label(each), each.move)));
}

const drawQueue = onChange((waiting) => {
  const throws = waiting.slice(0, MOST_SHOWN).map(({ dice: values, kinds, picture }) =>
    h("figure", {}, picture && h("img", { src: picture, alt: "" }), h("div", { class: "dice" }, dice(values, kinds))),
  );
  $("queue").hidden = !waiting.length;
  fill($("queue"), h("small", {}, "Waiting to be scored, in order"), h("div", {}, throws));
});
