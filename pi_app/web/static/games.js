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

/** After a game, the latest throw may be a free roll. Half a roll-off is not yet a move. */
export function latestCall(state) {
  const { first_half: half, first_half_player: thrower } = state;
  if (half) return { ...state, say: `${thrower} threw ${half}.`, dice: [half], kinds: ["d6"] };
  return state.free_roll?.moves ? state.free_roll : state;
}

/** For a move that lists players. In quotes, a name cannot be taken for the start of another. */
export const named = (name, players) =>
  /^"/.test(name) || players.some((other) => other !== name && (other.toLowerCase().startsWith(name.toLowerCase()) || name.toLowerCase().startsWith(other.toLowerCase())))
    ? JSON.stringify(name)
    : name;
