import { die } from "../dice.js";
import { h } from "../dom.js";
import { moveButton, roundsHeading, scoreboard, stat, tag } from "./parts.js";

export function shipCaptainCrew(state) {
  const { cargoes, tokens, hammer, point } = state.panel;
  const cargoOf = (name) => (Object.hasOwn(cargoes, name) ? cargoes[name] || "none" : "");
  const columns = {
    Cargo: cargoOf,
    Tokens: (name) => (tokens[name] > 0 ? `+${tokens[name]}` : tokens[name]),
    [roundsHeading(state)]: (name) => state.scores[name],
  };
  const role = (name) => (cargoOf(name) === point ? tag("Point") : name === hammer && tag("Hammer"));
  return [!state.over && turn(state.panel), scoreboard(state, columns, (name) => !state.over && role(name))];
}

function turn(panel) {
  const berth = (label, filled, content) =>
    h("div", { class: filled ? "aboard" : "wanted" }, content, h("small", {}, label));
  const ante = (words, to, label) =>
    moveButton(words, `ante ${to}`, { "aria-label": label, disabled: to < 0 });
  return [
    h(
      "div",
      { class: "berths" },
      berth("Ship", panel.ship, die(6)),
      berth("Captain", panel.captain, die(5)),
      berth("Crew", panel.crew, die(4)),
      berth(panel.cargo === 12 ? "Midnight" : "Cargo", panel.cargo, h("strong", {}, panel.cargo ?? "–")),
    ),
    panel.cargo && moveButton(`Stand on ${panel.cargo}`, "stand", { class: "primary" }),
    h(
      "div",
      { class: "stats" },
      stat("Throws left", panel.throws_left),
      stat("The point", panel.point),
      stat("The pot", panel.pot),
    ),
    panel.may_ante &&
      h(
        "div",
        { class: "choices controls" },
        h("small", {}, `Ante: ${panel.ante}`),
        ante("−", panel.ante - 1, "Lower the ante"),
        ante("+", panel.ante + 1, "Raise the ante"),
      ),
  ];
}
