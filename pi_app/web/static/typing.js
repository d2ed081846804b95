// Typing a move, for when the camera cannot see it.

import { sendMove, toast } from "./api.js";
import { promptOf } from "./call.js";
import { lineForm } from "./controls.js";
import { fill, h } from "./dom.js";
import { state } from "./feed.js";
import { closeSheets, openSheet } from "./sheet.js";
import { startAfresh } from "./starting.js";

const MOST_HINTS = 8;
const FIRST = ["game", "answer", "common"];

export function typeMove(begun = "") {
  const about = h("div", { class: "rows" });
  let after; // the move is for the moment that this sheet shows, however long the typing takes

  function show() {
    const now = state();
    after = now.revision;
    const rank = ({ move, group }) => (move === "throw" ? -1 : FIRST.indexOf(group));
    const byWord = new Map([...now.open_moves].sort((a, b) => rank(a) - rank(b)).map((open) => [open.move.split(" ")[0], open.example ?? open.move]));
    const hint = (text) => h("button", { class: "chip spare", type: "button", onclick: () => ((input.value = text), input.focus()) }, text);
    fill(about, h("p", {}, now.question?.text ?? (promptOf(now) || now.say)), form, h("small", {}, "For example"), h("div", { class: "chips" }, [...byWord.values()].slice(0, MOST_HINTS).map(hint)));
  }

  async function send(move) {
    if (move.normalize("NFKC").trim().toLowerCase() === "rematch" && state().panel.fairness?.throws) return closeSheets(), startAfresh();
    const answer = await sendMove(move, { after });
    toast(answer.error);
    if (answer.status === 200) closeSheets();
    else if (answer.reason === "stale") show();
  }

  const form = lineForm("Your move", "Play", send, { autocapitalize: "off", autofocus: true });
  const input = form.elements[0];
  show();
  openSheet({ title: "Type a move", draw: (body) => body.append(about) });
  input.value = begun;
}
