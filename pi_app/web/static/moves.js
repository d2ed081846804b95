// Lists of moves. Each throw opens its photo, and one of the game that is on can be corrected there.

import { may, send } from "./api.js";
import { dice } from "./dice.js";
import { $, fill, h, onChange } from "./dom.js";
import { openByName } from "./sheet.js";

const PAGE = 6;
const AFTER_THE_CALL = 120; // milliseconds: every phone has the call before any asks for the list
let newest = 0; // the number of the game's last move
let skipped = 0; // how many of the latest moves the player has paged past
let lookups = 0;
let listed, timer; // the revision that the list shows

export function moveLine(move, open) {
  const parts = [
    h("span", { class: "number" }, move.number),
    h("span", { class: "words" }, move.say),
    h("span", { class: "dice" }, dice(move.dice, move.kinds)),
  ];
  return h("li", {}, move.dice.length || move.picture ? h("button", { onclick: () => open(move) }, parts) : h("div", {}, parts));
}

export function showMoves({ moves, revision }) {
  if (revision === listed) return;
  if (moves !== newest) skipped = 0;
  newest = moves;
  clearTimeout(timer);
  if (newest) timer = setTimeout(load, AFTER_THE_CALL, revision);
  else $("history").hidden = true;
}

async function load(revision) {
  const lookup = ++lookups;
  const { moves } = await send(`/api/moves?count=${PAGE}&before=${newest - skipped + 1}`);
  if (!moves || lookup !== lookups) return; // the next state tries again
  listed = revision;
  drawMoves(moves);
  $("history").hidden = !newest || !moves.length;
  $("newer").hidden = !skipped;
  $("older").hidden = skipped + PAGE >= newest;
}

for (const [id, step] of [["newer", -PAGE], ["older", PAGE]]) {
  $(id).onclick = () => {
    skipped = Math.max(0, Math.min(skipped + step, newest - 1));
    load(listed);
  };
}

const drawMoves = onChange((moves) =>
  fill($("moves"), moves.map((each) => moveLine(each, (move) => openByName("throw", move, may("player") ? listed : null)))),
);
