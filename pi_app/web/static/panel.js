// A game's panel is the module panels/GAME.js, which calls `register`. Every part is optional, and
// the plain panel stands in for any that is missing.

import { dice } from "./dice.js";
import { $, h, patch } from "./dom.js";
import { moveButton, offered } from "./open-moves.js";

const panels = new Map();

export const register = (game, parts) => panels.set(game, { ...plain, ...parts });

export const panelOf = (game) => panels.get(game) ?? plain;

export const stat = (label, value, note) =>
  h("div", { class: "stat" }, h("small", {}, label), h("strong", {}, value ?? "–"), note && h("small", {}, note));

/** A note that only says what the score counts. It is left out where room is short. */
export const unit = (words) => h("span", { class: "unit" }, words);

const plain = {
  /** The row under the thumb. What has the class "controls" is hidden from those who only watch. */
  actions(state) {
    const own = state.open_moves.filter(({ group }) => group === "game");
    return own.length > 0 && h("div", { class: "wrap controls" }, own.map(offered));
  },
  /** The card under the scores. */
  board({ panel }) {
    const figures = Object.entries(panel).filter(([, value]) => typeof value === "number" || typeof value === "string");
    const label = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
    return figures.length > 0 && h("div", { class: "stats plain" }, figures.map(([key, value]) => stat(label(key), value)));
  },
  /** On a player's card: the score, and if there is room a line of text and a picture. */
  score: (state, name) => state.scores[name],
  note: null,
  won: () => "Winner",
  picture: null,
  out: () => false,
  /** On the felt: the dice, whose turn it is and what for, and a line of help. */
  dice: ({ dice: values, kinds }) => ({ values, kinds }),
  prompt: (state) => ({ player: state.turn, words: state.prompt }),
  help: () => null,
  /** Whether the felt should leave more of the screen to the rest. */
  brief: () => false,
  /** Whether the card shows everyone's score, so that a TV needs no other. */
  fullCard: false,
  /** Once the game is over: the main button, in place of Rematch. */
  afterwards: () => null,
  /** What the demo's Throw would throw, when that gives something up, and the values that it keeps. */
  atStake: () => null,
  demoKeeps: () => [],
  /** In the lobby: the tile's picture, and what to say before Start. */
  emblem: ({ emblem }) => dice(emblem.map(([, value]) => value), emblem.map(([kind]) => kind)),
  needs: () => null,
};

export function showPanel(state) {
  const panel = panelOf(state.game);
  patch($("panel"), panel.board(state));
  patch($("actions"), state.over ? afterwards(panel.afterwards(state)) : panel.actions(state));
}

const afterwards = (own) => [
  own || moveButton("Rematch", "rematch", { class: "primary controls" }),
  h("button", { class: "controls", "data-games": true }, "Another game"),
];
