// Hazard: calling the main, and how the round stands.

import { h } from "../dom.js";
import { moveButton } from "../open-moves.js";
import { register, stat, unit } from "../panel.js";

const MAINS = [5, 6, 7, 8, 9];

register("hazard", {
  actions({ turn, panel }) {
    if (!panel.may_call) return outcomes(panel);
    const call = (main) => moveButton(main, `main ${main}`, { "aria-label": `Call ${main}`, "aria-pressed": String(main === panel.main) });
    return [h("span", { class: "caption for controls" }, h("bdi", {}, turn), "calls a main"), h("div", { class: "mains controls" }, MAINS.map(call))];
  },

  board({ over, panel }) {
    const { main, chance, odds } = panel;
    const stats = [stat("Main", main), stat("Chance", chance), stat("Caster wins", odds && `${odds.percent}%`, odds && oddsInWords(odds, chance))];
    return !over && [h("div", { class: "stats" }, stats), panel.may_call && outcomes(panel)];
  },

  note(state, name) {
    const { wins_running: wins, losses_running: losses } = state.panel;
    const target = state.options["first-to"];
    if (name !== state.turn) return unit(target ? `of ${target}` : `round${state.scores[name] === 1 ? "" : "s"}`);
    return (wins > 1 && `${wins} in a row`) || (losses > 0 && `${losses} of 3 lost`) || "Caster";
  },
});

const outcomes = ({ main, wins_on: wins, loses_on: loses }) =>
  main && h("p", { class: "outcomes" }, h("span", { class: "good" }, `Wins on ${wins.join(", ")}`), h("span", { class: "bad" }, `Loses on ${loses.join(", ")}`));

function oddsInWords({ wins, against: [lose, win] }, chance) {
  if (!chance) return wins;
  if (lose === win) return "evens";
  return lose > win ? `${lose} to ${win} against` : `${win} to ${lose} on`;
}
