// Free roll: the total and its expression, or the fairness test of a named die.

import { play } from "../api.js";
import { lineForm } from "../controls.js";
import { die, numeral } from "../dice.js";
import { h } from "../dom.js";
import { state } from "../feed.js";
import { moveButton, openMove } from "../open-moves.js";
import { register, stat } from "../panel.js";
import { confirmFirst } from "../sheet.js";
import { startGame } from "../starting.js";

const USUAL = { Sum: "off", Advantage: "2d20kh1", Disadvantage: "2d20kl1", "Ability score": "4d6dl1", "Count 4 or more": "8d6>=4" };

register("free-roll", {
  actions: ({ options }) => (options.die ? testButtons(options.die) : expressionForm()),
  board: ({ panel, options, over }) => (panel.fairness ? fairness(panel.fairness) : !options.die && [total(panel), !over && usual(panel)]),
  brief: ({ options }) => Boolean(options.die),
});

function total({ total: sum, dice, expression, worked_out: workedOut }) {
  const shown = ({ kind, value, kept }) =>
    h("span", { class: !kept && "dropped" }, die(value, kind), h("small", {}, kept ? kind : "dropped"));
  const label = expression && (workedOut || sum === null) ? expression : expression ? "Plain sum" : "Total";
  return h("div", { class: "roll" }, stat(label, sum), h("div", { tabindex: dice.length > 3 && 0 }, dice.map(shown)));
}

function usual({ expression }) {
  const choice = ([words, text]) => moveButton(words, `roll ${text}`, { "aria-pressed": String(text === (expression ?? "off")) });
  return h("div", { class: "buttons usual controls" }, Object.entries(USUAL).map(choice));
}

function expressionForm() {
  const form = lineForm("Expression", "Set", (text) => play(`roll ${text}`), { placeholder: "Such as 2d20kh1+5", autocapitalize: "off" });
  form.classList.add("controls");
  return form;
}

function testButtons(name) {
  const stop = () => startGame({ game: "free-roll", players: [] }, state().revision);
  function afresh() {
    const { revision, panel } = state();
    const warning = `The count for ${name} goes back to nothing, from ${panel.fairness.throws}.`;
    confirmFirst("Start afresh?", warning, "Start afresh", async () => (await play("rematch", { after: revision }), true));
  }
  return [
    h("a", { class: "button controls", href: `/api/fairness.csv?${new URLSearchParams({ die: name })}`, download: true }, "CSV"),
    h("button", { class: "controls", disabled: !openMove("rematch") || !state().panel.fairness?.throws, onclick: afresh }, "Start afresh…"),
    h("button", { class: "controls", onclick: stop }, "Stop testing"),
  ];
}

function fairness(test) {
  const { die: name, kind, throws, unanswered, chi_squared: statistic, degrees, p } = test;
  const chance = p === null ? "too few for p" : p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
  return [
    h("h2", {}, h("bdi", {}, name), " ", h("small", {}, `${kind}, ${throws} ${throws === 1 ? "throw" : "throws"}`)),
    histogram(test),
    h("p", { class: `banner verdict ${{ fair: "good", unfair: "bad" }[test.verdict] ?? ""}` }, test.words),
    h("div", { class: "stats" }, stat(`χ², ${degrees} d.f.`, statistic.toFixed(1), chance), stat("Unanswered", unanswered)),
    h("small", {}, "Whiskers are 95% intervals, and the dashed line is a fair share. Even a fair die misses it on one face in twenty."),
    test.caveat && h("small", {}, test.caveat),
  ];
}

function histogram({ faces, throws, kind }) {
  const tallest = Math.max(...faces.map(({ interval }) => interval[1]));
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  function sized(element, shares) {
    for (const [name, share] of Object.entries(shares)) element.style.setProperty(`--${name}`, percent(share / tallest));
    return element;
  }
  const column = ({ face, count, interval: [low, high] }) =>
    h(
      "li",
      {},
      h("span", { class: "sr" }, `${face}: ${count} times, between ${percent(low)} and ${percent(high)}`),
      h("small", { "aria-hidden": "true" }, count),
      sized(h("div", { class: "plot" }, h("b", {}), throws > 0 && h("i", {})), { low, high, share: count / (throws || 1), fair: 1 / faces.length }),
      h("span", { "aria-hidden": "true" }, numeral(face, kind)),
    );
  return h("ol", { class: `histogram${faces.length > 12 ? " fine" : ""}`, "aria-label": "How often each face came up" }, faces.map(column));
}
