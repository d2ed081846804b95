// One move with its photo, and the correction of a misread throw.

import { send, sendMove, toast } from "../api.js";
import { die } from "../dice.js";
import { fill, h } from "../dom.js";
import { faces } from "../faces.js";
import { state } from "../feed.js";
import { openMove } from "../open-moves.js";
import { watchAgain } from "../replay.js";
import { openSheet, openWhile } from "../sheet.js";

/** `revision` is that of the list which showed the move, or null if it cannot be corrected. */
export function open(move, revision = null) {
  const title = move.player ? `Move ${move.number}: ${move.player}` : `Throw ${move.number}`;
  if (revision === null || !move.dice.length || !openMove("correct")) return openSheet({ title, draw: (body) => fill(body, evidence(move)) });
  openWhile((now) => now.moves >= move.number, { title, tall: true, draw: (body, done, foot) => correct(move, revision, body, done, foot) });
}

function evidence({ picture, say, move }) {
  const isFilmed = !/^(place|no-die|pass|moved)\b/.test(move); // of DICE's moves, only falls are
  const gone = h("small", {}, "There is no photo of this throw.");
  const photo = picture && h("img", { class: "photo", src: picture, alt: "The throw", onerror: () => photo.replaceWith(gone) });
  return [photo ?? gone, h("div", { class: "lead" }, h("p", {}, say), isFilmed && watchAgain(picture))];
}

function correct(move, after, body, done, foot) {
  const part = h("div", { class: "rows" });
  let values, chosen;

  function begin() {
    [values, chosen] = [[...move.dice], 0];
    fill(body, evidence(move), part);
  }

  async function save(anyway) {
    const answer = await sendMove(`correct ${move.number} ${values.join(" ")}${anyway ? " anyway" : ""}`, { after });
    if (answer.status === 200) return done();
    if (answer.reason === "conflict") return draw(answer.error, true);
    if (answer.reason !== "stale") return toast(answer.error);
    after = state().revision;
    const fresh = (await send(`/api/moves?count=1&before=${move.number + 1}`)).moves?.[0];
    if (!fresh?.dice.length) return done(), toast(answer.error);
    if (fresh.move !== move.move || fresh.player !== move.player) (move = fresh), begin();
    draw(answer.error);
  }

  function draw(warning, anyway) {
    const tab = (value, place) =>
      h("button", { "aria-label": `Die ${place + 1} shows ${value}`, "aria-pressed": String(place === chosen), onclick: () => ((chosen = place), draw()) }, die(value, move.kinds[place]));
    fill(
      part,
      h("h3", {}, values.length > 1 ? "Misread? Tap the die, then its face." : "Misread? Tap the right face."),
      values.length > 1 && h("div", { class: "throw" }, h("div", {}, values.map(tab))),
      faces(`Die ${chosen + 1}`, values[chosen], (face) => ((values[chosen] = face), draw()), move.kinds[chosen]),
    );
    fill(
      foot,
      warning && h("p", { class: "banner bad", role: "alert" }, warning),
      h("button", { id: "correct", class: anyway ? "danger" : "primary", disabled: values.join() === move.dice.join(), onclick: () => save(anyway) }, anyway ? "Correct it anyway" : "Correct it"),
    );
  }

  begin();
  draw();
}
