// The moves of this game. Each throw opens its photo, and can be corrected there.

import { may, send, sendMove, toast } from "./api.js";
import { dice } from "./dice.js";
import { $, fill, h, onChange } from "./dom.js";
import { faces } from "./faces.js";
import { openSheet } from "./sheet.js";

const PAGE = 6;
const AFTER_THE_CALL = 120; // milliseconds: every phone has the call before any asks for the list
let newest = 0; // the number of the game's last move
let skipped = 0; // how many of the latest moves the player has paged past
let lookups = 0;
let opened, timer;

export function showMoves(state) {
  const moves = state.moves ?? 0;
  if (moves < newest) opened?.close(); // its number may now be another move's
  if (moves !== newest) skipped = 0;
  newest = moves;
  clearTimeout(timer);
  if (newest) timer = setTimeout(load, AFTER_THE_CALL);
  else $("history").hidden = true;
}

async function load() {
  const lookup = ++lookups;
  const { moves } = await send(`/api/moves?count=${PAGE}&before=${newest - skipped + 1}`);
  if (!moves || lookup !== lookups) return; // the next state tries again
  drawMoves(moves);
  $("history").hidden = !newest || !moves.length;
  $("newer").hidden = !skipped;
  $("older").hidden = skipped + PAGE >= newest;
}

for (const [id, step] of [["newer", -PAGE], ["older", PAGE]]) {
  $(id).onclick = () => {
    skipped = Math.max(0, Math.min(skipped + step, newest - 1));
    load();
  };
}

const drawMoves = onChange((moves) => fill($("moves"), moves.map(line)));

function line(move) {
  const parts = [
    h("span", { class: "number" }, move.number),
    h("span", { class: "words" }, move.say),
    h("span", { class: "dice" }, dice(move.dice, move.kinds)),
  ];
  const opens = move.dice.length || move.picture;
  return h("li", {}, opens ? h("button", { onclick: () => open(move) }, parts) : h("div", {}, parts));
}

function open(move) {
  opened = openSheet({
    title: move.player ? `Move ${move.number}: ${move.player}` : `Throw ${move.number}`,
    draw(body, done) {
      const gone = h("small", {}, "There is no photo of this throw.");
      const photo = h("img", { class: "photo", src: move.picture, alt: "The throw", onerror: () => photo.replaceWith(gone) });
      fill(body, move.picture ? photo : gone, h("p", {}, move.say), may("player") && move.dice.length > 0 && correction(move, done));
    },
  });
}

function correction(move, done) {
  const part = h("div", { class: "rows" });
  const values = [...move.dice];

  async function save(anyway) {
    const answer = await sendMove(`correct ${move.number} ${values.join(" ")}${anyway ? " anyway" : ""}`);
    if (answer.status === 409) return draw(answer.error);
    if (answer.status === 200) done();
    toast(answer.error);
  }

  function draw(conflict) {
    const choose = (place) => (face) => {
      values[place] = face;
      draw();
    };
    return fill(
      part,
      h("h3", {}, "Misread? Tap the right face."),
      values.map((value, place) => faces(`Die ${place + 1}`, value, choose(place), move.kinds?.[place])),
      conflict && h("p", { class: "banner bad", role: "alert" }, conflict),
      h(
        "button",
        { id: "correct", class: "primary", disabled: values.join() === move.dice.join(), onclick: () => save(conflict) },
        conflict ? "Correct it anyway" : "Correct it",
      ),
    );
  }

  return draw();
}
