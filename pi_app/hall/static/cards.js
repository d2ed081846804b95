// How a table, its call for help, the standings and a result look. Names are only ever text.

import { h } from "/shared/dom.js";

const MOST_SCORES = 12;
const titles = new Map(Object.entries(JSON.parse(document.body.dataset.titles)));
const title = (game) => titles.get(game) ?? game;
const name = (text) => h("bdi", {}, text);

export function tableCard({ name: table, online, needs, state, silenced }) {
  const quiet = silenced && !state?.silenced_by ? "Silence not yet heard" : state?.silent && "Silent";
  const heading = online && state?.address ? h("a", { href: state.address, target: "_blank" }, name(table)) : name(table);
  const tag = !online ? "Offline" : needs.length ? "Needs someone" : state.paused ? "Paused" : state.over ? "Finished" : "";
  return [
    h("header", {}, h("h2", {}, heading), tag && h("span", { class: "flag" }, tag), quiet && h("span", { class: "tag" }, quiet)),
    state && [
      h("p", { class: "game" }, title(state.game), state.turn && h("strong", {}, name(state.turn), "’s turn")),
      scores(state),
      h("p", { class: "say" }, state.say),
    ],
  ];
}

function scores({ players, scores, turn, winner }) {
  let shown = players.filter((player) => Object.hasOwn(scores, player));
  const hidden = shown.length > MOST_SCORES ? shown.length - MOST_SCORES + 1 : 0;
  if (hidden) shown = shown.sort((a, b) => scores[b] - scores[a]).slice(0, -hidden);
  const row = (player) =>
    h("li", { class: player === winner ? "winner" : player === turn && "turn" }, name(player), h("b", {}, scores[player]));
  return h("ul", { class: shown.length > 4 ? "scores many" : "scores" }, shown.map(row), hidden > 0 && h("li", {}, `and ${hidden} more`));
}

export function why({ needs, state }) {
  const words = new Map([
    ["offline", "Offline. Check its power and Wi-Fi."],
    ["camera", `Camera fault. ${state?.camera?.problem ?? ""}`],
    ["question", `A question is waiting. ${state?.question?.text ?? ""}`],
  ]);
  return needs.map((need) => words.get(need) ?? need).join(" ");
}

export const need = (table, reason, remove) =>
  h("p", { class: "banner bad" }, h("span", {}, h("strong", {}, name(table)), " ", reason), remove && h("button", { class: "quiet", onclick: remove, "aria-label": `Remove ${table}` }, "Remove"));

export function standingsTable(standings) {
  if (!standings.length) return h("small", {}, "No game has finished yet.");
  const head = ["#", "Player", "Wins", "Games"].map((text) => h("th", { scope: "col" }, text));
  const row = ({ place, player, wins, games }) => h("tr", {}, [place, name(player), wins, games].map((cell) => h("td", {}, cell)));
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, standings.map(row)));
}

export const result = ({ table, game, winner }) =>
  h("li", {}, h("strong", {}, winner ? [name(winner), " won"] : "No winner"), h("small", {}, title(game), " at ", name(table)));
