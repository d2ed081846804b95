// DICE by hand: the moves that take more than one tap, and the legend of the lights.

import { get } from "../api.js";
import { die } from "../dice.js";
import { fill, h, patch } from "../dom.js";
import { onState, state } from "../feed.js";
import { named } from "../games.js";
import { moveButton } from "../open-moves.js";
import { openSheet, openWhile } from "../sheet.js";

const KINDS = ["d4", "d6", "d8", "d10", "d12", "d20"];
const PLACES = ["top", "left", "right", "near", "far"];

export const open = (what) => ({ place, order, bump: mishaps, legend })[what]();

/** A tap on a die, then a tap on its place. */
function place() {
  const { turn, panel } = state();
  const free = (spot) => spot === "top" || !panel.builds[turn].some((piece) => piece.place === spot);
  function draw(body, chosen) {
    const kind = (each) =>
      h("button", { "aria-label": each, "aria-pressed": String(each === chosen), onclick: () => draw(body, each) }, die(Number(each.slice(1)), each), each);
    const spot = (each) => h("button", { "data-move": `place ${chosen} ${each}`, disabled: !chosen || !free(each) }, each[0].toUpperCase() + each.slice(1));
    fill(body, h("small", {}, "Tap the die, then its place."), h("div", { class: "kinds" }, KINDS.map(kind)), h("div", { class: "places" }, PLACES.map(spot)));
  }
  openWhile((now) => now.moves, { title: `What did ${turn} add?`, draw: (body, done, foot) => void (draw(body), fill(foot, !panel.next && moveButton("Nothing to add: pass", "pass"))) });
}

function order() {
  const names = state().panel.order;
  let chosen = [];
  function draw(body, done, foot) {
    function choose(name) {
      chosen = chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name];
      draw(body, done, foot);
    }
    const whole = [...new Set([...chosen, ...names])];
    const button = (name) =>
      h(
        "button",
        { "aria-label": `Next in the order: ${name}`, "aria-pressed": String(chosen.includes(name)), onclick: () => choose(name) },
        h("bdi", {}, name),
        h("span", { class: "place" }, chosen.includes(name) && chosen.indexOf(name) + 1),
      );
    fill(body, h("small", {}, "Tap the players in order. The first leads, and any left over keep their order."), h("div", { class: "buttons grid" }, names.map(button)));
    fill(foot, moveButton("Set the order", `order ${whole.map((name) => named(name, state().players)).join(", ")}`, { class: "primary", disabled: !chosen.length }));
  }
  openWhile((now) => [now.panel.calling, now.panel.build, [...now.panel.order].sort()], { title: "The order of play", draw });
}

/** It closes with the build, so that a fall which is reported twice costs one letter. */
function mishaps() {
  const row = (name) =>
    h(
      "div",
      { class: "inline mishap" },
      h("bdi", {}, name),
      moveButton("Tower fell", `fell ${name}`, { "aria-label": `${name}'s tower fell` }),
      moveButton("Moved", `moved ${name}`, { "aria-label": `${name}'s anchor moved` }),
    );
  // With strict rules a wrong die is a move, which puts its player out.
  const wrong = ({ options, turn, panel }) =>
    options.strict === "on" && panel.next && h("button", { onclick: place }, h("span", {}, h("bdi", {}, turn), " placed a wrong die…"));
  openWhile((now) => now.panel.build, {
    title: "What happened?",
    draw(body, done, foot) {
      return onState((now) => {
        patch(body, now.panel.order.map(row), wrong(now));
        patch(foot, moveButton("The table was bumped", "bump"));
      });
    },
  });
}

async function legend() {
  const answer = await get("/api/legend");
  if (!answer) return;
  const ticks = (pattern) => [...pattern].map((tick) => h("i", { class: tick === "#" && "lit" }));
  const row = (signal) =>
    h(
      "li",
      {},
      h("span", {}, signal.meaning, h("small", {}, `${signal.colour_name}: ${signal.rhythm_words}`)),
      h("span", { class: "ticks", "data-colour": signal.colour_name, "aria-hidden": "true" }, ticks(signal.pattern)),
    );
  openSheet({ title: "What the lights mean", draw: (body) => fill(body, h("ul", { class: "signals" }, [...answer.signals, answer.place].filter(Boolean).map(row))) });
}
