// The moves of this game, and correcting an earlier throw.

import { sendMove, toast } from "./api.js";
import { die } from "./dice.js";
import { $, fill, h, onChange } from "./dom.js";
import { faces } from "./faces.js";

const PAGE = 6;
let newest = 0; // the number of the game's last move
let skipped = 0; // how many of the latest moves the player has paged past
let lookups = 0;

export async function showMoves(state) {
  if ((state.moves ?? 0) < newest) $("correction").close(); // its number may now be another move's
  if ((state.moves ?? 0) !== newest) skipped = 0;
  newest = state.moves ?? 0;
  $("history").hidden = !newest;
  if (newest) await load();
}

async function load() {
  const lookup = ++lookups;
  try {
    const response = await fetch(`/api/moves?count=${PAGE}&before=${newest - skipped + 1}`);
    const { moves } = await response.json();
    if (lookup === lookups) drawMoves(moves);
  } catch {
    return; // the connection's own banner tells the player, and the next state tries again
  }
  $("newer").hidden = !skipped;
  $("older").hidden = skipped + PAGE >= newest;
}

for (const [id, step] of [["newer", -PAGE], ["older", PAGE]]) {
  $(id).onclick = () => {
    skipped = Math.max(0, Math.min(skipped + step, newest - 1));
    load();
  };
}

const drawMoves = onChange((moves) =>
  fill(
    $("moves"),
    moves.map((move) => {
      const parts = [
        h("span", { class: "number" }, move.number),
        h("span", { class: "words" }, move.say),
        h("span", { class: "dice" }, move.dice.map(die)),
      ];
      const open = { onclick: () => correct(move), "aria-label": `Correct move ${move.number}: ${move.move}` };
      return h("li", {}, move.dice.length ? h("button", open, parts) : h("div", {}, parts));
    }),
  ),
);

function correct(move) {
  const dialog = $("correction");
  const values = [...move.dice];
  const picture = move.picture && h("img", { class: "photo", src: move.picture, alt: "The throw" });

  async function save(anyway) {
    const answer = await sendMove(`correct ${move.number} ${values.join(" ")}${anyway ? " anyway" : ""}`);
    if (answer.status === 409) return draw(answer.error);
    if (answer.status === 200) dialog.close();
    toast(answer.error);
  }

  function draw(conflict) {
    const choose = (place) => (face) => {
      values[place] = face;
      draw();
    };
    const unchanged = values.join() === move.dice.join();
    fill(
      dialog,
      h(
        "form",
        { method: "dialog", class: "dialog-head" },
        h("h2", {}, `Move ${move.number}, ${move.player}'s turn`),
        h("button", { class: "quiet" }, "Close"),
      ),
      picture,
      values.map((value, place) => faces(`Die ${place + 1}`, value, choose(place))),
      conflict && h("p", { class: "banner bad", role: "alert" }, conflict),
      h(
        "button",
        { class: "primary", disabled: unchanged, onclick: () => save(conflict) },
        conflict ? "Correct it anyway" : "Correct it",
      ),
      dialog.querySelector("#toast"),
    );
  }

  draw();
  dialog.showModal();
}
