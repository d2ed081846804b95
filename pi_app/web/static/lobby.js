// Choosing a game, its players and its options: one tap on the game, and one on Start.

import { may, send, sendOnce, toast } from "./api.js";
import { lineForm } from "./controls.js";
import { dice, die } from "./dice.js";
import { fill, h, icon } from "./dom.js";
import { state } from "./feed.js";
import { FREE_ROLL, gameCalled, games, idle } from "./games.js";
import { wholeBeetle } from "./panels/beetle.js";
import { counter } from "./seats.js";
import { closeSheets, openSheet } from "./sheet.js";

const MOST_PLAYERS = Number(document.querySelector("main").dataset.mostPlayers);
const EMBLEMS = {
  hazard: () => dice([4, 3]),
  beetle: wholeBeetle,
  "ship-captain-crew": () => dice([6, 5, 4]),
  "three-man": () => dice([3, 3]),
  dice: () => [die("", "d8"), die(2), die("", "d12")],
  [FREE_ROLL]: () => dice([20, 7], ["d20", "d10"]),
};

export function tiles() {
  const tile = (game) =>
    h(
      "button",
      { class: "tile", "aria-label": game.title, onclick: () => setUp(game) },
      h("span", { class: `emblem emblem-${game.name}`, "aria-hidden": "true" }, EMBLEMS[game.name]?.()),
      h("strong", {}, game.title),
      game.part("summary"),
    );
  return h("div", { class: "tiles" }, games.map(tile));
}

export const openGames = () => openSheet({ title: "Games", wide: true, draw: (body) => body.append(tiles()) });

export function openRules(game) {
  const { options } = state();
  const chosen = game.name === state().game ? [...game.part("options").children] : [];
  const inForce = chosen.flatMap((field) => {
    const { name, options: choices } = field.lastElementChild;
    const value = [...(choices ?? [])].find((choice) => choice.value === options[name])?.text ?? options[name];
    return value ? [h("li", {}, h("small", {}, field.firstChild.textContent.trim()), " ", h("bdi", {}, value))] : [];
  });
  openSheet({
    title: `How to play ${game.title}`,
    draw: (body) =>
      fill(body, game.part("rules"), inForce.length > 0 && [h("h3", {}, "At this table"), h("ul", { class: "in-force" }, inForce)]),
  });
}

async function setUp(game) {
  if (!may("player")) return openRules(game);
  const solo = game.fewest === 0;
  const { players: recent = [], last = [] } = solo ? {} : await send("/api/players", null, 2000);
  const now = state();
  const seating = solo ? null : seats(now.players.length ? now.players : last, recent);
  const options = h("form", { onsubmit: (event) => event.preventDefault() }, game.part("options"));
  const underWay = !idle(now) && !now.over && now.moves > 0;

  async function start() {
    if (!options.checkValidity()) {
      options.closest("details").open = true;
      return options.reportValidity();
    }
    const chosen = Object.fromEntries([...new FormData(options)].filter(([, value]) => value));
    const answer = await sendOnce("/api/game", { game: game.name, players: seating?.names() ?? [], options: chosen });
    toast(answer.error);
    if (answer.status !== 200) return;
    closeSheets();
    scrollTo(0, 0);
  }

  openSheet({
    title: game.title,
    draw: (body) =>
      fill(
        body,
        h("p", { class: "lead" }, game.part("summary").textContent),
        seating?.element,
        options.elements.length > 0 && h("details", {}, h("summary", {}, "Options"), options),
        h("details", {}, h("summary", {}, "Rules"), game.part("rules")),
        underWay && h("p", { class: "banner" }, `This ends the game of ${gameCalled(now.game).title} that is on.`),
        h("button", { class: "primary large stays", onclick: start }, "Start"),
      ),
  });
}

/** Who plays. Those seated are in order; those who played lately are a tap away. */
function seats(seated, recent) {
  const players = [...seated];
  const same = (a, b) => a.toLowerCase() === b.toLowerCase();
  const list = h("ol", { class: "chips" });
  const others = h("div", { class: "chips" });
  const form = lineForm("Add a player", "Add", add, { enterkeyhint: "enter" });

  function add(typed) {
    const name = typed.trim().replace(/\s+/g, " ");
    if (players.some((other) => same(other, name))) return toast(`${name} is playing already.`);
    if (players.length >= MOST_PLAYERS) return toast(`A table seats at most ${MOST_PLAYERS} players.`);
    if (name) players.push(name);
    draw();
    return true;
  }

  function draw() {
    const seat = (name, place) =>
      h(
        "button",
        { class: "chip", "aria-label": `Remove ${name}`, onclick: () => (players.splice(place, 1), draw()) },
        counter(players, name),
        h("bdi", {}, name),
        icon("close"),
      );
    const offer = (name) => h("button", { class: "chip spare", "aria-label": `Add ${name}`, onclick: () => add(name) }, "+ ", h("bdi", {}, name));
    const nobody = h("small", {}, "With no names, Player 1 and Player 2 play.");
    fill(list, (players.length ? players.map(seat) : [nobody]).map((each) => h("li", {}, each)));
    fill(others, recent.filter((name) => !players.some((other) => same(other, name))).slice(0, 8).map(offer));
  }

  function names() {
    const typed = form.elements[0].value; // a name that was typed but not added counts too
    if (typed && add(typed)) form.reset();
    return players.length ? players : ["Player 1", "Player 2"];
  }

  draw();
  const heading = h("h3", {}, "Players ", h("small", {}, "clockwise; the first starts"));
  return { names, element: h("div", { class: "rows" }, heading, list, others, form) };
}
