// Three Man: who drinks and why, and the roll-off.

import { play } from "../api.js";
import { die } from "../dice.js";
import { h } from "../dom.js";
import { state } from "../feed.js";
import { named } from "../games.js";
import { forPlayer, openMove } from "../open-moves.js";
import { register, unit } from "../panel.js";
import { openWhile } from "../sheet.js";

const MOST_IN_A_ROW = 3; // of the players to pick from; more get a sheet
let first = {}; // who was tapped first, and on which revision

register("three-man", {
  actions(now) {
    const { picking, roll_off: rivals } = now.panel;
    if (rivals.length) return rivals.map((name, side) => half(now, name, side));
    if (!picking || !openMove("pick")) return null;
    const others = now.players.filter((name) => name !== now.turn);
    if (others.length <= MOST_IN_A_ROW) return picker(others, "wrap controls");
    const [content, about] = forPlayer(now.turn, "Pick two…", "primary controls");
    const sheet = { title: "Pick two for the roll-off", draw: (body) => body.append(picker(others, "buttons")) };
    return h("button", { ...about, onclick: () => openWhile(({ panel, turn }) => [panel.picking, turn], sheet) }, content);
  },

  board({ over, options, panel: { drinks } }) {
    const drink = ({ player, many, why }) => h("li", {}, h("strong", {}, `+${many}`), h("bdi", {}, player), h("small", {}, why));
    const aim = h("small", { class: "centred" }, `The ${options.aim} ${options.unit} win.`);
    return !over && (drinks.length ? h("ul", { class: "drinks" }, drinks.map(drink)) : aim);
  },

  note({ panel, options, scores }, name) {
    const counted = options.unit === "points" ? "point" : "drink";
    return name === panel.three_man ? h("b", {}, "Three Man") : unit(`${counted}${scores[name] === 1 ? "" : "s"}`);
  },

  prompt({ panel: { roll_off: rivals }, first_half: thrown, first_half_player: thrower, prompt, turn }) {
    if (!rivals.length) return { player: turn, words: prompt };
    const other = rivals.find((name) => name !== thrower);
    return thrown ? { player: other, words: `${other} to throw.` } : { words: prompt };
  },

  help: ({ panel: { roll_off: rivals }, first_half: thrown }) => rivals.length > 0 && !thrown && `Together, each into your half, or ${rivals[0]} first.`,
});

const half = ({ first_half: thrown, first_half_player: thrower }, name, side) =>
  h("div", { class: "half" }, h("span", {}, h("small", {}, side ? "Right half" : "Left half"), h("bdi", {}, name)), thrown && name === thrower && die(thrown));

function picker(names, look) {
  const chosen = () => first.revision === state().revision && first.name;
  function pick(name, button) {
    if (chosen() && chosen() !== name) return play(`pick ${named(chosen(), state().players)}, ${named(name, state().players)}`);
    first = { revision: state().revision, name: !chosen() && name };
    button.setAttribute("aria-pressed", String(Boolean(chosen())));
  }
  const choice = (name) => h("button", { "aria-pressed": String(name === chosen()), onclick: (event) => pick(name, event.currentTarget) }, h("bdi", {}, name));
  return h("div", { class: look }, names.map(choice));
}
