import { play } from "../api.js";
import { h } from "../dom.js";
import { scoreboard, tag } from "./parts.js";

export function threeMan(state) {
  const { three_man: holder, picking, roll_off: rivals, drinks } = state.panel;
  const unit = state.options.unit === "points" ? "Points" : "Drinks";
  const drink = ({ player, many, why }) =>
    h("li", {}, h("strong", {}, `+${many}`), h("bdi", {}, player), h("small", {}, why));
  return [
    picking && picker(state),
    rivals.length > 0 && rollOff(rivals),
    drinks.length > 0 && !state.over && h("ul", { class: "drinks" }, drinks.map(drink)),
    scoreboard(
      state,
      { [`${unit}: ${state.options.aim} wins`.replaceAll(" ", "\u00a0")]: (name) => state.scores[name] },
      (name) => name === holder && tag("Three Man"),
    ),
  ];
}

function picker({ players, turn }) {
  let first = null;
  function pick(name, button) {
    if (first && first !== name) return play(`pick ${first}, ${name}`);
    first = first ? null : name;
    button.setAttribute("aria-pressed", String(Boolean(first)));
  }
  const choice = (name) =>
    h("button", { "aria-pressed": "false", onclick: (event) => pick(name, event.currentTarget) }, name);
  const others = players.filter((name) => name !== turn);
  const heading = h("h2", {}, "Pick two for the roll-off");
  return h("div", { class: "rows controls" }, heading, h("div", { class: "buttons" }, others.map(choice)));
}

function rollOff([left, right]) {
  const half = (side, name) => h("div", {}, h("small", {}, `${side} half`), h("strong", {}, name));
  return [
    h("div", { class: "roll-off" }, half("Left", left), half("Right", right)),
    h("small", {}, `Throw together, each into your half, or ${left} first and then ${right}.`),
  ];
}
