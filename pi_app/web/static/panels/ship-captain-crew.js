// Ship, Captain, and Crew: who is aboard, standing, the ante and the pot.

import { die } from "../dice.js";
import { h } from "../dom.js";
import { moveButton, playerButton } from "../open-moves.js";
import { register, stat } from "../panel.js";

const HIGHEST_ANTE = 1000;

register("ship-captain-crew", {
  actions({ turn, panel }) {
    const stand = playerButton(turn, panel.cargo ? `Stand on ${panel.cargo}` : "No cargo yet", "stand", `controls ${panel.cargo ? "primary" : ""}`);
    return [berths(panel), panel.may_ante ? ante(panel.ante) : stand];
  },

  board: ({ over, panel, options }) =>
    !over && h("div", { class: "stats" }, stat("Throws left", panel.throws_left), stat("The point", panel.point), stat("The pot", panel.pot, options.stake)),

  note({ over, panel: { cargoes, tokens, hammer, point } }, name) {
    const played = Object.hasOwn(cargoes, name);
    const cargo = !cargoes[name] ? "No cargo" : `${cargoes[name] === point ? "Point" : "Cargo"}\u00a0${cargoes[name]}`;
    const role = !over && (played ? cargo : name === hammer && "Hammer");
    return [purse(tokens[name]), role && ` · ${role}`];
  },

  won: ({ panel }, name) => [purse(panel.tokens[name]), " · Winner"],
  atStake: ({ panel }) => panel.cargo && "the cargo",
});

function purse(tokens) {
  const signed = tokens > 0 ? `+${tokens}` : `${tokens}`.replace("-", "−");
  return h("span", { class: "purse", role: "img", "aria-label": `Stake: ${signed}` }, signed);
}

function berths(panel) {
  const berth = (label, aboard, value) =>
    h("div", { class: aboard ? "aboard" : "wanted", role: "img", "aria-label": `${label}: ${aboard ? "aboard" : "wanted"}` }, die(value), h("small", {}, label));
  return h("div", { class: "berths" }, berth("Ship", panel.ship, 6), berth("Captain", panel.captain, 5), berth("Crew", panel.crew, 4));
}

function ante(now) {
  const step = (words, to, label) => moveButton(words, `ante ${to}`, { "aria-label": label, disabled: to < 0 || to > HIGHEST_ANTE });
  return h(
    "div",
    { class: "ante controls" },
    step("−", now - 1, "Lower the ante"),
    h("button", { "aria-label": `The ante is ${now}. Type another`, "data-typed": `ante ${now}` }, h("small", {}, "Ante"), h("strong", {}, now)),
    step("+", now + 1, "Raise the ante"),
  );
}
