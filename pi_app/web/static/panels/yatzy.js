// Yatzy: the score card, where each open box shows what it would score, and one tap fills it.

import { die } from "../dice.js";
import { h } from "../dom.js";
import { showAgain } from "../feed.js";
import { moveButton } from "../open-moves.js";
import { register } from "../panel.js";
import { counter } from "../seats.js";

const NAMES = {
  "three-of-a-kind": "3 alike",
  "four-of-a-kind": "4 alike",
  "two-pairs": "2 pairs",
  "small-straight": "Small run",
  "large-straight": "Large run",
  "full-house": "House",
};
const FACES = 6; // the boxes of the upper half
let held = {}; // in the demo: the places of the dice to keep, and on which revision they were chosen

const inFull = (box) => box[0].toUpperCase() + box.slice(1).replaceAll("-", " ");

register("yatzy", {
  actions(state) {
    const { turn, panel } = state;
    const card = panel.cards[turn];
    function box(name, place) {
      const [points, filled] = [panel.offers[name], Object.hasOwn(card, name)];
      const look = [filled && "filled", points === 0 && "zero", points > 0 && name === panel.best && "primary"].filter(Boolean).join(" ");
      const label = `${turn}: ${inFull(name)}${filled ? `, filled with ${card[name]}` : points === undefined ? "" : ` for ${points}`}`;
      const content = [place < FACES ? die(place + 1) : h("small", {}, NAMES[name] ?? inFull(name)), h("b", {}, filled ? card[name] : points)];
      return moveButton(content, `score ${name}`, { class: look, "aria-label": label });
    }
    const boxes = panel.boxes.map(box);
    return h("div", { class: "boxes controls" }, h("div", {}, boxes.slice(0, FACES)), h("div", {}, boxes.slice(FACES)));
  },

  board: (state) => [state.camera?.demo && holding(state), scoreCard(state)],

  dice: ({ dice, panel }) => ({ values: [...(panel.dice.length ? panel.dice : dice)].sort() }),
  brief: () => true,
  fullCard: true,
  demoKeeps: (state) => keptPlaces(state).map((place) => state.panel.dice[place]),
  atStake: (state) => keptPlaces(state).length > 0 && `${5 - keptPlaces(state).length} of them`,
});

/** At first, the largest set of dice that are alike. */
function keptPlaces({ revision, panel: { dice, throws_left: left } }) {
  if (!left) return [];
  if (held.revision === revision) return held.places;
  const alike = (value) => dice.flatMap((each, place) => (each === value ? [place] : []));
  const most = [6, 5, 4, 3, 2, 1].map(alike).sort((a, b) => b.length - a.length)[0];
  return most.length > 1 && most.length < dice.length ? most : [];
}

/** The demo has no fingers, so taps say which dice it keeps. */
function holding(state) {
  const { revision, panel } = state;
  const places = keptPlaces(state);
  function toggle(place) {
    const others = places.filter((each) => each !== place);
    held = { revision, places: places.includes(place) || others.length === 4 ? others : [...others, place] };
    showAgain();
  }
  const button = (value, place) => h("button", { "aria-label": `Keep die ${place + 1}, a ${value}`, "aria-pressed": String(places.includes(place)), onclick: () => toggle(place) }, die(value));
  return panel.dice.length > 0 && panel.throws_left > 0 && h("div", { class: "holding controls", "data-held": places.join(), "data-on": revision }, h("small", {}, "Keep"), panel.dice.map(button));
}

function scoreCard({ players, seats, scores, turn, panel: { boxes, cards, upper, bonuses, bonus_at: bonusAt, offers } }) {
  const row = (title, cell, look) =>
    h("tr", { class: look }, h("th", { scope: "row" }, title), players.map((name) => h("td", { class: name === turn && "turn" }, cell(name))));
  const box = (name) =>
    row(inFull(name), (player) => (Object.hasOwn(cards[player], name) ? cards[player][name] || "–" : player === turn && offers[name] > 0 && h("i", {}, offers[name])));
  const crowded = players.length > (document.documentElement.matches(".tv") ? 6 : 2); // then counters stand for names
  const heading = (name) => h("th", { scope: "col", class: name === turn && "turn" }, crowded && counter(name, seats[name]), h("bdi", { class: crowded && "sr" }, name));
  const table = h(
    "table",
    { class: "score-card" },
    h("thead", {}, h("tr", {}, h("td", {}), players.map(heading))),
    h(
      "tbody",
      {},
      boxes.slice(0, FACES).map(box),
      row(`Bonus at ${bonusAt}`, (name) => (bonuses[name].upper ? `+${bonuses[name].upper}` : h("small", {}, upper[name])), "sum"),
      boxes.slice(FACES).map(box),
      players.some((name) => bonuses[name].yatzy) && row("More Yatzies", (name) => bonuses[name].yatzy || ""),
      row("Total", (name) => scores[name], "sum total"),
    ),
  );
  return h("div", { class: "card-scroll", tabindex: 0, role: "group", "aria-label": "The score card" }, table);
}
