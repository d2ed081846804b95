// Farkle: the dice that score, the points at stake, and the chance of a farkle on the next throw.

import { dice, die } from "../dice.js";
import { h } from "../dom.js";
import { moveButton, playerButton } from "../open-moves.js";
import { register, stat, unit } from "../panel.js";

const figure = (points) => points.toLocaleString("en");
const many = (count) => (count === 1 ? "one die" : `${count} dice`);

register("farkle", {
  actions({ turn, options, panel }) {
    const words = !panel.dice.length ? "Nothing to bank" : panel.may_bank ? `Bank ${figure(panel.at_stake)}` : `Needs ${figure(Number(options.opening))}`;
    const shown = ({ value, scores }) => h("span", { class: scores ? "scores" : "idle", role: "img", "aria-label": `${value}${scores ? ", scores" : ""}` }, die(value));
    return [
      panel.dice.length > 0 && h("div", { class: "scoring" }, panel.dice.map(shown)),
      playerButton(turn, words, "bank", `controls ${panel.may_bank ? "primary" : ""}`),
    ];
  },

  board({ over, panel: { at_stake: atStake, next, keeps, kept, set_aside: aside } }) {
    const choice = ({ dice: values, at_stake: points, next: then }) =>
      moveButton(
        [h("span", { class: "dice" }, dice(values)), h("b", {}, figure(points)), h("small", {}, `${then.percent}% with ${then.dice}`)],
        `keep ${values.join(" ")}`,
        { "aria-pressed": String(values.join() === kept.join()), "aria-label": `Keep ${values.join(", ")}: ${points} at stake, and a ${then.percent}% chance of a farkle` },
      );
    return !over && [
      h("div", { class: "stats" }, stat("At stake", figure(atStake)), stat(`Farkle with ${many(next.dice)}`, `${next.percent}%`, next.farkle)),
      keeps.length > 1 && h("div", { class: "keeps controls" }, h("small", {}, "What you could keep. The number of dice that you throw says it too."), [...keeps].sort((a, b) => b.at_stake - a.at_stake).map(choice)),
      aside.length > 0 && h("p", { class: "inline" }, h("small", {}, "Set aside"), h("span", { class: "dice" }, dice(aside))),
    ];
  },

  score: (state, name) => figure(state.scores[name]),
  note: ({ options, scores, panel }, name) => (panel.last_round ? unit("last round") : unit(scores[name] ? `of ${figure(Number(options["first-to"]))}` : "not in yet")),
  dice: ({ dice: values, panel }) => ({ values: panel.dice.length ? panel.dice.map(({ value }) => value) : values }),
  brief: () => true,
  atStake: ({ panel }) => panel.dice.length > 0 && many(panel.next.dice),
});
