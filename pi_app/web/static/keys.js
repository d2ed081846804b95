// One key for each thing that is done often.

import { may, play } from "./api.js";
import { $ } from "./dom.js";
import { state } from "./feed.js";
import { preference } from "./preferences.js";
import { typeMove } from "./typing.js";
import { sayCall, sayScores } from "./voice.js";

const press = (id) => () => $(id).offsetParent && $(id).click();

function accept() {
  const { question, offer } = state();
  if (question?.guess) play(question.guess, { question: question.id });
  else if (offer && !question) play("accept", { question: offer.id });
}

export const KEYS = {
  u: ["Undo", press("undo")],
  p: ["Pause or resume", press("pause")],
  m: ["Type a move; any digit begins a throw", () => may("player") && typeMove()],
  a: ["Accept a question's best guess, or the dice on offer", accept],
  c: ["Say the call again", sayCall],
  s: ["Say the scores", sayScores],
  g: ["Games", press("games")],
  r: ["Rules", press("rules")],
  t: ["Throw, in the demo", press("throw")],
};

addEventListener("keydown", (event) => {
  const busy = event.target.closest?.("input, select, textarea") || document.querySelector("dialog[open]");
  if (busy || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (!state() || !preference("keys", true)) return;
  const digit = /^\d$/.test(event.key) && may("player");
  const act = digit ? () => typeMove(event.key) : KEYS[event.key?.toLowerCase()]?.[1];
  if (!act) return;
  event.preventDefault();
  act();
});
