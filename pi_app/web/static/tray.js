// The live picture, what is laid over it, and the buttons that act on the tray.

import { may, post } from "./api.js";
import { $, fill, h, onChange, patch, setText } from "./dom.js";
import { state as latest } from "./feed.js";
import { idle } from "./games.js";
import { livePicture } from "./live.js";
import { moveButton, openMove } from "./open-moves.js";
import { panelOf } from "./panel.js";
import { prefer, preference } from "./preferences.js";

const MISHAPS = { cocked: "Cock a die", stacked: "Stack two", fallen: "Drop one", placed: "Set them down", cup: "Throw from a cup" };
const halves = h("div", { id: "halves", hidden: true });
const view = livePicture();
view.append(halves);

export function showTray(state) {
  const { camera, tray, panel } = state;
  const demo = Boolean(camera?.demo);
  openAtFirst(demo);
  $("tray").hidden = false;
  const building = state.game === "dice" && !state.over;
  setText($("camera-name"), !demo ? camera?.name : building ? "Demo: the players build by themselves" : "Demo: no camera is in use");
  document.body.classList.toggle("watch-tray", demo && !idle(state));
  view.classList.toggle("stopped", Boolean(camera?.problem));
  showButtons(state, demo && !building && may("player"));

  const rivals = panel.roll_off ?? [];
  halves.hidden = !rivals.length;
  halves.style.setProperty("--middle", `${tray.middle * 100}%`);
  patch(halves, rivals.map((name) => h("div", {}, h("span", {}, name))));
}

const throwInDemo = (mishap) => post("/api/demo/throw", { mishap, keep: panelOf(latest().game).demoKeeps(latest()) });

function showButtons(state, throwing) {
  const wanted = openMove("throw");
  const mishap = ([name, words]) => h("button", { disabled: !wanted, onclick: () => throwInDemo(name) }, words);
  patch($("tray-buttons"), throwing ? Object.entries(MISHAPS).map(mishap) : openMove("read") && moveButton("Read the tray", "read"));
  $("throw").hidden = !throwing;
  $("throw").disabled = !wanted;
  drawThrow({ atStake: !state.over && panelOf(state.game).atStake(state), aside: Boolean(state.over || state.question) });
}

// Throw stands out only when it is the obvious thing to do.
const drawThrow = onChange(({ atStake, aside }) => {
  $("throw").classList.toggle("primary", !atStake && !aside);
  fill($("throw"), "Throw", atStake && h("small", {}, ` ${atStake}`));
});

// A phone asks for pictures only if its owner wants them: a tableful would slow a Pi.
const openAtFirst = onChange((demo) => setOpen(demo || preference("tray", matchMedia("(min-width: 46rem) and (min-height: 32rem)").matches)));

function setOpen(open) {
  $("tray").open = open;
  view.hidden = !open;
}

$("tray-body").prepend(view);
$("tray").querySelector("summary").onclick = (event) => {
  event.preventDefault();
  setOpen(!$("tray").open);
  prefer("tray", $("tray").open);
};
$("throw").onclick = () => throwInDemo();
