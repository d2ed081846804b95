// What the server wrote into the page about each game.

import { prefer, preference } from "./preferences.js";

export const FREE_ROLL = "free-roll";

export const games = [...document.querySelectorAll("template[data-game]")].map(({ dataset, content }) => ({
  name: dataset.game,
  title: dataset.title,
  fewest: Number(dataset.fewest),
  most: Number(dataset.most),
  emblem: JSON.parse(dataset.emblem),
  silent: "silent" in dataset,
  part: (name) => content.querySelector(`.${name}`).cloneNode(true),
}));

export const gameCalled = (name) => games.find((game) => game.name === name);

export const idle = (state) => state.game === FREE_ROLL;

/** With no game on, the table is always in free roll. A phone that has not chosen that is offered the games. */
export const atHome = (state) => idle(state) && !Object.keys(state.options).length && preference(FREE_ROLL) !== state.game_id;

export const chooseFreeRoll = (state) => idle(state) && prefer(FREE_ROLL, state.game_id);

/** After a game, the latest throw may be a free roll. */
export const latestCall = (state) => (state.free_roll?.moves ? state.free_roll : state);
