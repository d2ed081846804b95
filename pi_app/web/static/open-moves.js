// The moves that the table would take now. Nothing else is offered.

import { h } from "./dom.js";
import { state } from "./feed.js";

/** The state's entry for this move. One with an example stands for every move that begins so. */
export const openMove = (move) =>
  state().open_moves.find((open) => open.move === move || (open.example && move.startsWith(`${open.move} `)));

/** page.js plays a button's `data-move`. */
export const moveButton = (words, move, more = {}) =>
  h("button", { "data-move": move, ...more, disabled: more.disabled || !openMove(move) }, words);

/** What makes a button show whom it is for, above its words. */
export const forPlayer = (name, words, look = "") => [
  [name && h("bdi", {}, name), words],
  { class: `for ${look}`, "aria-label": name ? `${name}: ${words}` : words },
];

export function playerButton(name, words, move, look) {
  const [content, about] = forPlayer(name, words, look);
  return moveButton(content, move, about);
}

/** A button for an entry of `open_moves`. One that needs more words opens the typing sheet. */
export const offered = ({ move, words, example }) =>
  h("button", example ? { "data-typed": example } : { "data-move": move }, example ? `${words}…` : words);
