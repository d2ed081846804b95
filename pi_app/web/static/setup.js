// Choosing a game, its players and its options.

import { post } from "./api.js";
import { $, fill, h } from "./dom.js";

const form = $("setup");
const players = $("setup-players");
let current = { game: null, players: [] };
let asked = false; // for a new game, while another is on the table

export const titleOf = (game) => form.querySelector(`[name=game][value="${game}"]`)?.dataset.title;

export function showSetup(state) {
  current = state;
  const open = asked || !state.game;
  if (open && form.hidden) prefill();
  form.hidden = !open;
  $("setup-cancel").hidden = !state.game;
  document.body.classList.toggle("setting-up", open);
}

export function askForNewGame(open = true) {
  asked = open;
  showSetup(current);
  scrollTo(0, 0);
}

function prefill() {
  if (current.game) form.elements.game.value = current.game;
  fill(players);
  for (const name of current.players.length ? current.players : ["", ""]) addPlayer(name);
  showOptions();
}

function addPlayer(value) {
  const label = `Player ${players.children.length + 1}`;
  const input = h("input", { value, placeholder: label, "aria-label": label, autocomplete: "off" });
  players.append(input);
  $("add-player").hidden = players.children.length >= Number(players.dataset.most);
  return input;
}

function showOptions() {
  for (const options of form.querySelectorAll("[data-options]")) {
    options.hidden = options.disabled = options.dataset.options !== form.elements.game.value;
  }
}

/** A blank line is left out. With no names at all, the placeholders stand in. */
function names() {
  const inputs = [...players.children];
  const given = inputs.map((input) => input.value.trim()).filter(Boolean);
  return given.length ? given : inputs.map((input) => input.placeholder);
}

form.onchange = showOptions;
$("add-player").onclick = () => addPlayer("").focus();
$("setup-cancel").onclick = () => askForNewGame(false);
form.onsubmit = async (event) => {
  event.preventDefault();
  if (current.moves && !current.over && !confirm("Abandon the game in progress?")) return;
  const { game, ...options } = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  if (await post("/api/game", { game, players: names(), options })) askForNewGame(false);
};
