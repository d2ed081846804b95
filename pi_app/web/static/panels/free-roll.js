// Free roll: the total and its expression, or the fairness test of a named die.

import { get, play, sendOnce, toast } from "../api.js";
import { lineForm } from "../controls.js";
import { die, numeral } from "../dice.js";
import { fill, h } from "../dom.js";
import { fold } from "./fold.js";
import { moveButton, stat } from "./parts.js";

const KINDS = ["d4", "d6", "d8", "d10", "d100", "d12", "d20"];
const USUAL = { Advantage: "2d20kh1", Disadvantage: "2d20kl1", "Ability score": "4d6dl1", "Count 4 or more": "8d6>=4" };

export function freeRoll({ panel, over }) {
  if (panel.fairness) return fairness(panel.fairness);
  return [panel.total !== null && total(panel), !over && h("div", { class: "controls folds" }, expressions(panel), tests())];
}

function total({ total: sum, dice, expression }) {
  const shown = ({ kind, value, kept }) =>
    h("span", { class: !kept && "dropped" }, die(value, kind), h("small", {}, kept ? kind : "dropped"));
  return h("div", { class: "roll" }, stat(expression ?? "Total", sum), h("div", {}, dice.map(shown)));
}

function expressions({ expression }) {
  const usual = Object.entries(USUAL).map(([words, text]) => moveButton(words, `roll ${text}`));
  return fold("expression", expression ? `Working out ${expression}` : "Work out an expression", [
    lineForm("Such as 2d20kh1+5", "Set", (text) => play(`roll ${text}`), { "aria-label": "Expression", autocapitalize: "off" }),
    h("div", { class: "buttons grid minor" }, usual, expression && moveButton("Plain totals", "roll off")),
  ]);
}

async function begin(options) {
  toast((await sendOnce("/api/game", { game: "free-roll", players: [], options })).error);
}

function tests() {
  const kind = h("select", { "aria-label": "Kind of die", class: "kind-of-die" }, KINDS.map((each) => h("option", { selected: each === "d20" }, each)));
  const form = lineForm("Its name", "Test", (name) => begin({ die: name, kind: kind.value }), { "aria-label": "Name of the die" });
  form.lastChild.before(kind);
  const earlier = h("div", { class: "buttons minor" });
  const resume = (options) => h("button", { onclick: () => begin(options) }, h("bdi", {}, options.die), h("small", {}, options.kind));
  return fold("test", "Is a die fair?", [form, earlier], async () => fill(earlier, (await get("/api/fairness"))?.dice.map(resume)));
}

function fairness(test) {
  const { die: name, kind, throws, unanswered, chi_squared: statistic, degrees, p } = test;
  const chance = p === null ? "too few for p" : p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
  return [
    h("h2", {}, h("bdi", {}, name), " ", h("small", {}, kind)),
    h("p", { class: `banner ${{ fair: "good", unfair: "bad" }[test.verdict] ?? ""}` }, test.words),
    histogram(test),
    h("small", {}, "Whiskers are 95% intervals, and the dashed line is a fair share. Even a fair die misses it on one face in twenty."),
    h(
      "div",
      { class: "stats" },
      stat("Throws", throws),
      stat("Unanswered", unanswered),
      stat(`χ², ${degrees} d.f.`, statistic.toFixed(1), chance),
    ),
    test.caveat && h("small", {}, test.caveat),
    h(
      "div",
      { class: "buttons controls" },
      h("a", { class: "button", href: `/api/fairness.csv?${new URLSearchParams({ die: name })}`, download: true }, "Export CSV"),
      moveButton("Start afresh", "rematch"),
      h("button", { onclick: () => begin({}) }, "Stop testing"),
    ),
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
