// Pieces that the panels share.

import { h } from "../dom.js";
import { counter } from "../seats.js";

export const stat = (label, value, note) =>
  h("div", { class: "stat" }, h("small", {}, label), h("strong", {}, value ?? "–"), note && h("small", {}, note));

export const tag = (words) => h("span", { class: "tag" }, words);

export const moveButton = (words, move, more = {}) => h("button", { "data-move": move, ...more }, words);

export const player = (state, name, label) =>
  h("span", { class: "player" }, counter(state.players, name), h("span", {}, h("bdi", {}, name), " ", label));

export const standing = (state, name) => (name === state.winner ? "winner" : name === state.turn && "turn");

/** `columns` maps each heading to a function of the player's name; so does `tags`, to a label. */
export function scoreboard(state, columns, tags = () => null) {
  const row = (name) =>
    h(
      "tr",
      { class: standing(state, name), "aria-current": name === state.turn && "true" },
      h("th", { scope: "row" }, player(state, name, name === state.winner ? tag("Winner") : tags(name))),
      Object.values(columns).map((cell) => h("td", {}, cell(name))),
    );
  const headings = ["Player", ...Object.keys(columns)].map((words) => h("th", { scope: "col" }, words));
  return h(
    "table",
    { class: "scores" },
    h("thead", {}, h("tr", {}, headings)),
    h("tbody", {}, state.players.map(row)),
  );
}

export function roundsHeading({ options }) {
  return options["first-to"] ? `Rounds of ${options["first-to"]}` : "Rounds";
}
