// Past games: listed, downloaded or deleted.

import { get, post, toast } from "../api.js";
import { fill, h } from "../dom.js";
import { gameCalled } from "../games.js";
import { closeSheets, confirmFirst, openSheet } from "../sheet.js";
import { asOwner } from "./unlock.js";

const PAGE = 20;
const WARNING = "Every game, fairness test, name and photo is deleted, and the game that is on ends. This cannot be undone.";

export function open() {
  const list = h("ol", { class: "list past" });
  const older = h("button", { class: "quiet", hidden: true }, "Older games");

  async function load(before) {
    const games = (await get(`/api/history?count=${PAGE}${before ? `&before=${before}` : ""}`))?.games;
    if (!games) return;
    list.append(...games.map(line));
    if (!list.firstChild) list.append(h("li", {}, h("div", {}, "No game has been played yet.")));
    older.hidden = games.length < PAGE;
    older.onclick = () => load(games[games.length - 1].id);
  }

  const actions = h(
    "div",
    { class: "buttons stays" },
    h("a", { class: "button", href: "/api/history.csv", download: true }, "Download CSV"),
    h("button", { onclick: () => asOwner(() => confirmFirst("Delete the history?", WARNING, "Delete everything", erase)) }, "Delete…"),
  );
  openSheet({ title: "History", draw: (body) => fill(body, list, older, actions) });
  load();
}

async function erase() {
  if (!(await post("/api/history/delete"))) return false;
  closeSheets();
  toast("The history is deleted.");
  return true;
}

function line({ game, players, at, scores, winner, over, moves }) {
  const when = at && new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const standing = (name) => h("span", { class: "score" }, h("bdi", {}, name), " ", h("b", {}, scores[name]), " ");
  const result = winner ? [h("bdi", {}, winner), " won"] : over ? "A tie" : `${moves} ${moves === 1 ? "move" : "moves"}`;
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("span", { class: "words rows" }, h("strong", {}, gameCalled(game)?.title ?? game), h("span", {}, players.map(standing)), h("small", {}, when)),
      h("span", { class: "tag" }, result),
    ),
  );
}
