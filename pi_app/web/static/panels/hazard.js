import { h } from "../dom.js";
import { moveButton, roundsHeading, scoreboard, stat, tag } from "./parts.js";

export function hazard(state) {
  const { wins_running: wins, losses_running: losses } = state.panel;
  const run = (wins > 1 && `${wins} wins running`) || (losses > 0 && `${losses} lost of 3`);
  return [
    !state.over && round(state.panel),
    scoreboard(
      state,
      { [roundsHeading(state)]: (name) => state.scores[name] },
      (name) => name === state.turn && tag(run || "Caster"),
    ),
  ];
}

function round({ main, chance, odds, wins_on: winsOn, loses_on: losesOn, may_call: mayCall }) {
  const call = (number) =>
    moveButton(number, `main ${number}`, {
      "aria-label": `Call ${number}`,
      "aria-pressed": String(number === main),
    });
  return [
    h(
      "div",
      { class: "stats" },
      stat("Main", main),
      stat("Chance", chance),
      stat("Caster wins", odds && `${odds.percent}%`, odds && oddsInWords(odds, chance)),
    ),
    main &&
      h(
        "p",
        { class: "outcomes" },
        h("span", { class: "good" }, `Wins on ${winsOn.join(", ")}`),
        h("span", { class: "bad" }, `Loses on ${losesOn.join(", ")}`),
      ),
    mayCall && h("div", { class: "choices controls" }, h("small", {}, "Call a main"), [5, 6, 7, 8, 9].map(call)),
  ];
}

function oddsInWords({ wins, against: [lose, win] }, chance) {
  if (!chance) return wins;
  if (lose === win) return "evens";
  return lose > win ? `${lose} to ${win} against` : `${win} to ${lose} on`;
}
