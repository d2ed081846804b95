// The live picture, what is laid over it, and the camera's troubles.

import { may, post } from "./api.js";
import { $, fill, h, setText } from "./dom.js";
import { idle } from "./games.js";
import { livePicture } from "./live.js";
import { prefer, preference } from "./preferences.js";

const halves = h("div", { id: "halves", hidden: true });
const view = livePicture();
view.append(halves);

export function showTray(state) {
  const { camera, tray, panel, first_half: firstHalf } = state;
  const demo = Boolean(camera?.demo);
  // A phone asks for pictures only if its owner wants them: a tableful would slow a Pi.
  if ($("tray").hidden) setOpen(preference("tray", demo || matchMedia("(min-width: 46rem)").matches));
  $("tray").hidden = false;
  setText($("problem"), camera?.problem && `${camera.problem} Moves can still be typed, under More.`);
  setText($("advice"), camera?.advice);
  const building = state.game === "dice" && state.running;
  const about = building ? "Demo: the players build by themselves" : "Demo: no camera is in use";
  setText($("camera-name"), demo ? about : camera?.name);
  $("throw").hidden = !demo || !may("player") || building;
  document.body.classList.toggle("watch-tray", demo && (!idle(state) || state.moves > 0));
  view.classList.toggle("stopped", Boolean(camera?.problem));

  const rivals = panel?.roll_off ?? [];
  const sides = rivals.map((name, side) => (firstHalf && !side ? `${name}: ${firstHalf}` : name));
  halves.hidden = !rivals.length;
  halves.style.setProperty("--middle", `${tray.middle * 100}%`);
  fill(halves, sides.map((words) => h("div", {}, h("span", {}, words))));
}

function setOpen(open) {
  $("tray").open = open;
  view.hidden = !open;
}

$("tray").append(view);
$("tray").querySelector("summary").onclick = (event) => {
  event.preventDefault();
  setOpen(!$("tray").open);
  prefer("tray", $("tray").open);
};
$("throw").onclick = () => post("/api/demo/throw");
