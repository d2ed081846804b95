// The call and the game's panel: what every view shows.

import { dice } from "./dice.js";
import { $, fill, h, onChange, setText } from "./dom.js";
import { gameCalled, idle } from "./games.js";
import { panels } from "./panels/index.js";
import { counter } from "./seats.js";

/** After a game, the latest throw may be a free roll. */
export const latestCall = (state) => (state.free_roll?.moves ? state.free_roll : state);

export function promptOf(state) {
  if (state.paused) return "Paused: throws do not count.";
  return state.over ? "" : state.prompt;
}

export function showCall(state) {
  const { say, dice: values, kinds, moves } = latestCall(state);
  const title = gameCalled(state.game).title;
  document.title = idle(state) ? "dicewatch" : `${title} · dicewatch`;
  setText($("title"), idle(state) && !values?.length ? "dicewatch" : title);
  $("call").classList.toggle("long", say.length > 44);
  $("call").classList.toggle("won", Boolean(state.winner));
  drawWords(say);
  const prompt = state.winner ? `Winner: ${state.winner}` : promptOf(state);
  setText($("prompt"), prompt);
  $("turn").hidden = !prompt;
  fill($("turn-seat"), !state.paused && counter(state.players, state.winner ?? state.turn));
  drawDice({ values, kinds, moves }); // two equal throws are two throws
}

// Each sentence stays on one line if it can.
const drawWords = onChange((say) =>
  fill($("say"), say.replace(/([.?!]) /g, "$1\n").split("\n").map((sentence) => [h("span", {}, sentence), " "])),
);

const drawDice = onChange(({ values, kinds }) => {
  const many = values?.length || 1;
  $("call-dice").style.setProperty("--many", many > 6 ? Math.max(5, many / Math.ceil(many / 8)) : many); // to a row
  fill($("call-dice"), dice(values, kinds));
});

export function showPanel({ game, players, turn, scores, over, winner, options, panel }) {
  drawPanel({ game, players, turn, scores, over, winner, options, panel });
}

const drawPanel = onChange((state) => {
  fill($("panel"), panels[state.game]?.(state));
  $("panel").hidden = !$("panel").firstChild;
});
