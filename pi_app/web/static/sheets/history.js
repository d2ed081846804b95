// Past games: listed, opened, downloaded or deleted.

import { get, post, toast } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { gameCalled } from "../games.js";
import { moveLine } from "../moves.js";
import { closeSheets, confirmFirst, openSheet } from "../sheet.js";
import { open as openThrow } from "./throw.js";
import { asOwner } from "./unlock.js";

const PAGE = 20;
const WARNING = "Every game, fairness test, name and photo is deleted, and the game that is on ends. This cannot be undone.";
const UNFINISHED = { on: "On now", abandoned: "Abandoned" };

export function open() {
  const download = (words, href) => h("a", { class: "button", href, download: true }, words);
  const erasing = () => asOwner(() => confirmFirst("Delete the history?", WARNING, "Delete everything", erase));
  openSheet({
    title: "History",
    tall: true,
    draw(body, done, foot) {
      fill(body, pages("/api/history", "games", "id", gameLine, "No game has been played yet."));
      foot.append(
        h(
          "div",
          { class: "buttons minor downloads" },
          download("Results CSV", "/api/results.csv"),
          download("Moves CSV", "/api/history.csv"),
          h("button", { onclick: erasing }, "Delete…"),
        ),
      );
    },
  });
}

/** A list that grows a page at a time. Each page starts before the last one's `key`. */
function pages(path, what, key, line, none) {
  const list = h("ol", { class: `list ${what === "games" ? "past" : ""}` });
  const older = h("button", { class: "quiet", hidden: true, onclick: load }, `Older ${what}`);
  let before, loading;

  async function load() {
    if (loading) return;
    loading = true;
    const rows = (await get(`${path}?count=${PAGE}${before ? `&before=${before}` : ""}`))?.[what];
    loading = false;
    if (!rows) return;
    list.append(...rows.map(line));
    if (!list.firstChild) list.append(h("li", {}, h("div", {}, none)));
    before = rows.at(-1)?.[key];
    older.hidden = rows.length < PAGE;
  }

  load();
  return [list, older];
}

async function erase() {
  if (!(await post("/api/history/delete"))) return false;
  closeSheets();
  toast("The history is deleted.");
  return true;
}

const titleOf = ({ game }) => gameCalled(game)?.title ?? game;

function summary({ players, left, at, scores, winner, status }) {
  const when = at && new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const standing = (name) => h("span", { class: "score" }, h("bdi", {}, name), " ", h("b", {}, scores[name]), left.includes(name) ? " (left) " : " ");
  const result = UNFINISHED[status] ?? (winner ? [h("bdi", {}, winner), " won"] : "A tie");
  return [h("span", { class: "result" }, result), h("span", {}, players.map(standing)), h("small", {}, when)];
}

const gameLine = (game) =>
  h("li", {}, h("button", { onclick: () => openGame(game) }, h("span", { class: "words rows" }, h("strong", {}, titleOf(game)), summary(game)), icon("next")));

async function openGame({ id }) {
  const path = `/api/history/${id}`;
  const game = await get(`${path}?count=1`);
  if (!game) return;
  const moves = () => pages(path, "moves", "number", (move) => moveLine(move, openThrow), "No move was made.");
  openSheet({
    title: titleOf(game),
    tall: true,
    draw: (body) => fill(body, h("div", { class: "past rows" }, summary(game)), game.damage && h("p", { class: "banner bad" }, game.damage), moves()),
  });
}
