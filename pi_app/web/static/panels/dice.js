// DICE: the die to match, the leader's build beside everyone else's, and the moves by hand.

import { get, play } from "../api.js";
import { die } from "../dice.js";
import { fill, h } from "../dom.js";
import { fold } from "./fold.js";
import { moveButton, player, standing, tag } from "./parts.js";

const KINDS = ["d4", "d6", "d8", "d10", "d12", "d20"];
const PLACES = { top: "on top", left: "on the left", right: "on the right", near: "on the near side", far: "on the far side" };

/** Only the shape matters, so each die shows its highest face. */
const shape = (kind) => die(Number(kind.slice(1)), kind);
const described = ({ kind, place }) => `${kind} ${PLACES[place]}`;
let signals; // the legend, once it has been fetched

export function dice(state) {
  const { order, next, calling } = state.panel;
  const gone = state.players.filter((name) => !order.includes(name));
  const builds = h("div", { class: "builds" }, [...order, ...gone].map((name) => station(state, name)));
  if (state.over) return builds;
  const more = [
    calling && fold("order", "Set the order", ordering(order)),
    fold("mishaps", "Something fell or moved", mishaps(state)),
    next && state.options.strict === "on" && fold("wrong", "A wrong die was placed", picker(state)),
    legend(),
  ];
  const sided = state.panel.builds[state.panel.leader].some(({ place }) => place !== "top");
  const key = sided && h("small", { class: "centred" }, "Side dice are drawn from above, round the anchor.");
  return [next ? toMatch(state) : toLead(state), builds, key, h("div", { class: "controls folds" }, more)];
}

function toMatch({ panel: { next, lap } }) {
  const fit = next.place === "top" ? "" : lap > 1 ? ", against the full face" : ", touching the anchor";
  return [
    h(
      "div",
      { class: "next-die" },
      h("span", { "aria-hidden": "true" }, shape(next.kind)),
      h("div", {}, h("small", {}, `Next die, lap ${lap}${fit}`), h("strong", {}, described(next))),
    ),
    h(
      "div",
      { class: "buttons controls" },
      moveButton("Matched", `place ${next.kind} ${next.place}`, { class: "primary" }),
      moveButton("No such die", "no-die"),
    ),
  ];
}

const toLead = (state) => h("div", { class: "rows controls" }, picker(state, moveButton("Pass", "pass")));

/** A tap on a die, then a tap on its place. */
function picker({ turn, panel }, ...others) {
  const free = (place) => place === "top" || !panel.builds[turn].some((piece) => piece.place === place);
  const places = Object.keys(PLACES).map((place) =>
    h("button", { disabled: true, "data-place": place }, place[0].toUpperCase() + place.slice(1)),
  );
  const kinds = KINDS.map((kind) =>
    h("button", { "aria-label": kind, "aria-pressed": "false", onclick: () => choose(kind) }, shape(kind), kind),
  );
  function choose(kind) {
    kinds.forEach((button, each) => button.setAttribute("aria-pressed", String(KINDS[each] === kind)));
    for (const button of places) {
      button.disabled = !free(button.dataset.place);
      button.dataset.move = `place ${kind} ${button.dataset.place}`;
    }
  }
  return [h("div", { class: "six kinds" }, kinds), h("div", { class: "six" }, places, others)];
}

function station(state, name) {
  const { order, leader, out, next, word, builds } = state.panel;
  const playing = order.includes(name) && !out.includes(name);
  const toCome = next && playing && order.indexOf(name) >= order.indexOf(state.turn);
  const role = name === state.winner ? "Winner" : !playing ? "Out" : name === leader && !state.over && "Leads";
  const held = state.scores[name];
  const letters = word.map((letter, place) => h("span", { class: place < held && "held" }, letter));
  return h(
    "figure",
    { class: `${standing(state, name) || ""} ${playing ? "" : "out"}`, "aria-current": name === state.turn && "true" },
    order.includes(name) && !state.over && build(builds[name], toCome && next),
    h(
      "figcaption",
      {},
      player(state, name, role && tag(role)),
      h("span", { class: "letters", role: "img", "aria-label": `Letters: ${word.slice(0, held).join("-") || "none"}` }, letters),
    ),
  );
}

/** The tower from the side, and next to it the anchor's four sides from above. */
function build(placed, wanted) {
  const pieces = wanted ? [...placed, wanted] : placed;
  const drawn = (piece) => h("span", { class: `at-${piece.place}${piece === wanted ? " to-come" : ""}` }, shape(piece.kind));
  const anchor = () => h("span", { class: "anchor" }, die(""));
  const tower = pieces.filter(({ place }) => place === "top");
  const sides = ["far", "left", "right", "near"].map((side) => {
    const piece = pieces.find(({ place }) => place === side);
    return piece ? drawn(piece) : h("span", { class: `at-${side} empty` });
  });
  const picture = h(
    "div",
    { class: "build", role: "img", "aria-label": placed.map(described).join(", ") || "Just the anchor" },
    (tower.length > 0 || !pieces.length) && h("div", { class: "tower" }, anchor(), tower.map(drawn)),
    pieces.length > tower.length && h("div", { class: "around" }, anchor(), sides),
  );
  picture.style.setProperty("--levels", tower.length + 1);
  return picture;
}

function ordering(names) {
  const part = h("div", { class: "buttons" });
  let chosen = [];
  function choose(name) {
    chosen = chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name];
    if (chosen.length === names.length - 1) {
      play(`order ${[...new Set([...chosen, ...names])].join(", ")}`);
      chosen = [];
    }
    draw();
  }
  const button = (name) =>
    h(
      "button",
      { "aria-label": `Next in the order: ${name}`, "aria-pressed": String(chosen.includes(name)), onclick: () => choose(name) },
      chosen.includes(name) && `${chosen.indexOf(name) + 1}. `,
      h("bdi", {}, name),
    );
  const draw = () => fill(part, names.map(button));
  return [h("small", {}, "Tap the players in order. The first leads."), draw()];
}

function mishaps({ panel: { order, out } }) {
  const row = (name) =>
    h(
      "div",
      { class: "inline mishap" },
      h("bdi", {}, name),
      moveButton("Fell", `fell ${name}`, { "aria-label": `${name}'s tower fell` }),
      moveButton("Moved", `moved ${name}`, { "aria-label": `${name}'s anchor moved` }),
    );
  return [order.filter((name) => !out.includes(name)).map(row), moveButton("The table was bumped", "bump")];
}

function legend() {
  const list = h("ul", { class: "signals" });
  const ticks = (pattern) => [...pattern].map((tick) => h("i", { class: tick === "#" && "lit" }));
  const row = (signal) =>
    h(
      "li",
      {},
      h("span", {}, signal.meaning, h("small", {}, `${signal.colour_name}: ${signal.rhythm_words}`)),
      h("span", { class: "ticks", "data-colour": signal.colour_name, "aria-hidden": "true" }, ticks(signal.pattern)),
    );
  const draw = () => fill(list, signals?.map(row));
  return fold("legend", "What the lights mean", draw(), async () => {
    signals ??= (await get("/api/legend"))?.signals;
    draw();
  });
}
