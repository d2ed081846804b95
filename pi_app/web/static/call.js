// The heading and the call: what every view shows.

import { dice } from "./dice.js";
import { $, fill, h, onChange, patch, setText } from "./dom.js";
import { atHome, gameCalled, latestCall } from "./games.js";
import { panelOf } from "./panel.js";
import { counter } from "./seats.js";

export const PAUSED = "Paused: the camera counts nothing.";

export const promptOf = (state) => (state.over ? "" : panelOf(state.game).prompt(state).words);

export function showCall(state) {
  const call = latestCall(state);
  const panel = panelOf(call.game);
  const title = state.options.die ? "Fairness test" : atHome(state) && !state.moves ? "dicewatch" : gameCalled(state.game).title;
  document.title = [...new Set([title, state.table, "dicewatch"])].filter(Boolean).join(" · ");
  document.body.dataset.revision = state.revision;
  setText($("title"), title);
  setText($("table-name"), state.table);

  $("call").classList.toggle("long", call.say.length > 44);
  $("call").classList.toggle("won", Boolean(state.winner));
  $("call").classList.toggle("paused", state.paused);
  patch($("say"), sentences(call.say));
  drawDice({ ...panel.dice(call), moves: call.moves }); // two equal throws are two throws
  const notice = state.notice !== state.void?.text && state.notice;
  setText($("remark"), [state.paused && PAUSED, notice].filter(Boolean).join("\n") || (!state.over && panel.help(state)));

  const { player, words } = state.over ? { player: state.winner, words: state.winner && `Winner: ${state.winner}` } : panel.prompt(state);
  patch($("prompt"), sentences(words || ""));
  $("turn").hidden = !words;
  patch($("turn-seat"), counter(player, state.seats[player]));
}

/** What an organiser has to say, and who has asked for silence. */
export function showAnnouncement({ announcement, silenced_by: asker }) {
  setText($("announcement"), [announcement, asker && `${asker} has asked for silence.`].filter(Boolean).join(" · "));
}

// Each sentence stays on one line if it can.
const sentences = (words) => words.replace(/([.?!]) /g, "$1\n").split("\n").map((sentence) => [h("span", {}, sentence), " "]);

const drawDice = onChange(({ values, kinds }) => {
  const many = values?.length || 1;
  $("call-dice").style.setProperty("--many", many > 6 ? Math.ceil(Math.sqrt(many * 5)) + 1 : many); // to a row
  fill($("call-dice"), dice(values, kinds));
});
