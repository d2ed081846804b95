// What lies behind More: rarer moves, typed moves, and who is at the table.

import { play } from "./api.js";
import { $, fill, h, onChange } from "./dom.js";

export function showMenu(state) {
  $("menu-game").hidden = !state.game;
  drawPlayers(state.players);
}

const drawPlayers = onChange((players) => fill($("menu-players"), players.map(playerRow)));

function playerRow(name) {
  async function rename({ target }) {
    if (!(await play(`rename ${name}, ${target.value}`))) target.value = name;
  }
  return h(
    "div",
    { class: "inline" },
    h("input", { value: name, "aria-label": `Rename ${name}`, onchange: rename }),
    h("button", { "aria-label": `${name} leaves`, onclick: () => play(`leave ${name}`) }, "Leave"),
  );
}

function onSubmit(form, act) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (await act(form.querySelector("input").value)) form.reset();
  };
}

onSubmit($("join"), (name) => play(`join ${name}`));
onSubmit($("typed"), async (move) => {
  const played = await play(move);
  if (played) $("menu").close();
  return played;
});
$("more").onclick = () => $("menu").showModal();
