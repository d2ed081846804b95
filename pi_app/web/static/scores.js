// Everyone's score, in the richest layout that fits without breaking a name.

import { $, h, patch } from "./dom.js";
import { tooTall, tooWide } from "./fit.js";
import { panelOf } from "./panel.js";
import { counter } from "./seats.js";

const MOST_SHOWN = 12;
const MOST_COLUMNS = 6;
let arranged; // for what the layout was last chosen

/** Those who have left stay, after the rest. */
export const everyone = ({ players, left }) => [...players, ...left];

/** In a crowd, only whoever is to play and the leaders have room. */
export function foremost(state, most = MOST_SHOWN) {
  const { players, left, scores, turn } = state;
  const ranked = [...players].sort((a, b) => (b === turn) - (a === turn) || scores[b] - scores[a]);
  const kept = new Set([...ranked, ...left].slice(0, most));
  return everyone(state).filter((name) => kept.has(name));
}

export function drawScores(list, state, names) {
  const panel = panelOf(state.game);
  const gone = (name) => state.left.includes(name);
  const note = (name) => (gone(name) ? "Left" : name === state.winner ? panel.won(state, name) : panel.note(state, name));
  const seat = (name) =>
    h(
      "li",
      {
        class: name === state.winner ? "winner" : name === state.turn ? "turn" : (gone(name) || panel.out(state, name)) && "out",
        "aria-current": name === state.turn && "true",
      },
      panel.picture && h("span", { class: "picture" }, !gone(name) && panel.picture(state, name)),
      counter(name, state.seats[name]),
      h("bdi", {}, name),
      h("strong", { class: "score" }, panel.score(state, name)),
      panel.note && h("small", { class: "note" }, note(name)),
    );
  patch(list, names.map(seat));
  list.hidden = !names.length;
}

/**
 * Try each layout of `plan` at each of its sizes. `room` names whatever else decides the space:
 * while that and the names stay the same, so does a layout that still fits.
 */
export function arrangeScores(plan, room) {
  const list = $("scores");
  const spills = () => tooWide(list) || tooTall(list);
  const pictured = Boolean(list.querySelector(".picture"));
  const key = [room, pictured, Boolean(list.querySelector(".note")), ...[...list.querySelectorAll("bdi")].map((name) => name.textContent)].join("\n");
  if (list.hidden || (key === arranged && !spills())) return;
  arranged = key;

  const many = list.children.length;
  const evenly = Array.from({ length: many }, (_, rows) => Math.ceil(many / (rows + 1)));
  const widths = [...new Set(evenly)].filter((columns) => columns <= MOST_COLUMNS);
  const take = (layout, size, columns) => {
    list.dataset.layout = layout;
    list.style.setProperty("--fit", size);
    list.style.setProperty("--columns", columns);
    return !spills();
  };
  list.classList.remove("tight", "ragged");
  for (const [layout, sizes] of Object.entries(plan).filter(([layout]) => pictured || layout !== "pictures")) {
    // Cards stand side by side where height is scarce, and the rest one under another.
    const order = layout === "lines" || list.matches(".tv *") ? [...widths].reverse() : widths;
    const fits = (size) => order.some((columns) => take(layout, size, columns));
    if (fits(sizes.at(-1)) && sizes.some(fits)) return; // the smallest first, to give up early
  }
  list.classList.add("ragged");
  if (!spills()) return;
  list.classList.replace("ragged", "tight"); // the longest names end in an ellipsis
  [...widths].reverse().some((columns) => take("brief", plan.brief.at(-1), columns));
}
