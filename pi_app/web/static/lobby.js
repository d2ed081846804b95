// Choosing a game, its players and its options: one tap on the game, and one on Start.

import { may, send, toast } from "./api.js";
import { lineForm, namesIn } from "./controls.js";
import { fill, h, icon, svg } from "./dom.js";
import { state } from "./feed.js";
import { games } from "./games.js";
import { panelOf } from "./panel.js";
import { counter } from "./seats.js";
import { openByName, openSheet } from "./sheet.js";
import { startFoot } from "./starting.js";

// What was entered outlives its sheet, until a game starts or the table's players change.
const drafts = { options: new Map(), seating: null };

export function tiles() {
  const tile = (name, title, summary, emblem, onclick) =>
    h(
      "button",
      { class: "tile", "aria-label": title, onclick },
      h("span", { class: `emblem emblem-${name}`, "aria-hidden": "true" }, emblem),
      h("strong", {}, title),
      summary,
    );
  const bars = [22, 26, 20, 24, 38, 23].map((height, n) => svg("rect", { x: n * 10, y: 40 - height, width: 8, height, rx: 1.5 }));
  return h(
    "div",
    { class: "tiles" },
    games.map((game) => tile(game.name, game.title, game.part("summary"), panelOf(game.name).emblem(game), () => setUp(game))),
    tile("fairness", "Is a die fair?", h("small", {}, "Throw one die again and again, and see how its faces compare."), svg("svg", { class: "bars", viewBox: "0 0 58 40" }, bars), () => openByName("fairness")),
  );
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
  const seating = game.fewest > 0 && (await seatingDraft());
  if (!drafts.options.has(game)) drafts.options.set(game, h("form", { onsubmit: (event) => event.preventDefault() }, game.part("options")));
  const options = drafts.options.get(game);

  function describe() {
    if (!options.checkValidity()) {
      options.closest("details").open = true;
      return void options.reportValidity();
    }
    const chosen = Object.fromEntries([...new FormData(options)].filter(([, value]) => value));
    const players = seating ? seating.names() : [];
    return players && { game: game.name, players, options: chosen };
  }

  function started() {
    drafts.options.clear();
    drafts.seating = null;
  }

  openSheet({
    title: game.title,
    tall: Boolean(seating),
    draw(body, done, foot) {
      fill(
        body,
        h("p", { class: "lead" }, game.part("summary").textContent),
        seating && seating.show(game.most),
        panelOf(game.name).needs(),
        options.elements.length > 0 && h("details", { open: !seating }, h("summary", {}, "Options"), options),
        h("details", {}, h("summary", {}, "Rules"), game.part("rules")),
      );
      return startFoot(foot, describe, started).tidy;
    },
  });
}

async function seatingDraft() {
  const { players: recent = [], last = [] } = await send("/api/players", null, 2000);
  const seated = state().players.length ? state().players : last;
  if (drafts.seating?.basis !== seated.join("\n")) drafts.seating = { basis: seated.join("\n"), ...seats(seated, recent) };
  return drafts.seating;
}

/** Who plays. Those seated are in order; those who played lately are a tap away. */
function seats(seated, recent) {
  const players = [...seated];
  const seatedAs = (name) => players.find((other) => other.toLowerCase() === name.toLowerCase());
  const list = h("ol", { class: "chips" });
  const others = h("div", { class: "chips" });
  const form = lineForm("Add players", "Add", (typed) => add(namesIn(typed)), { placeholder: "Ann, Bob, Cy", enterkeyhint: "enter", autocapitalize: "words" });
  let most;

  function add(names) {
    if (names.length === 1 && seatedAs(names[0])) return toast(`${names[0]} is playing already.`);
    if (players.length + names.filter((name) => !seatedAs(name)).length > most) return toast(`This game seats at most ${most} players.`);
    for (const name of names) if (!seatedAs(name)) players.push(name);
    draw();
    return true;
  }

  function draw() {
    const seat = (name, place) =>
      h(
        "button",
        { class: "chip", "aria-label": `Remove ${name}`, onclick: () => (players.splice(place, 1), draw()) },
        counter(name, place + 1),
        h("bdi", {}, name),
        icon("close"),
      );
    const offer = (name) => h("button", { class: "chip spare", "aria-label": `Add ${name}`, onclick: () => add([name]) }, "+ ", h("bdi", {}, name));
    const nobody = h("small", {}, "With no names, Player 1 and Player 2 play.");
    fill(list, (players.length ? players.map(seat) : [nobody]).map((each) => h("li", {}, each)));
    fill(others, recent.filter((name) => !seatedAs(name)).slice(0, 8).map(offer));
  }

  function names() {
    const typed = namesIn(form.elements[0].value).filter((name) => !seatedAs(name)); // typed but not added
    if (!add(typed)) return null;
    form.reset();
    return players.length ? players : ["Player 1", "Player 2"];
  }

  function show(limit) {
    most = limit;
    draw();
    // The box comes first, so that it stays where it is while the list grows.
    return h("div", { class: "rows" }, h("h3", {}, "Players ", h("small", {}, "clockwise; the first starts")), form, list, others);
  }

  return { names, show };
}
