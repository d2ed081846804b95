// The page is a picture of the table's state, redrawn whenever that changes.

import { may, play, send } from "./api.js";
import { showCall, showPanel } from "./call.js";
import { $, fill, icon, onChange, setText } from "./dom.js";
import { connect, onEvent, onStale, onState, state } from "./feed.js";
import { FREE_ROLL, gameCalled, idle } from "./games.js";
import { showLights } from "./lights.js";
import { openGames, openRules, tiles } from "./lobby.js";
import { openByName, openMenu } from "./menu.js";
import { showMoves } from "./moves.js";
import { prefer, preference } from "./preferences.js";
import { showQuestion } from "./question.js";
import { showTray } from "./tray.js";

let newTable = false; // no game has ever been played here

function showLayout(now) {
  const resting = idle(now);
  const unused = resting && !now.moves && !Object.keys(now.options).length && may("player");
  setText($("notice"), now.notice !== now.void?.text && now.notice);
  $("call").hidden = Boolean(now.question) || unused;
  $("demo").hidden = !unused || !now.camera?.demo;
  $("after").hidden = !now.over;
  $("lobby").hidden = !resting || !may("player");
  newTable &&= resting;
  $("welcome").hidden = !newTable || preference("guided", false);
  document.body.classList.toggle("in-lobby", unused);
  $("call").classList.toggle("brief", Boolean(now.void) || now.game === "dice");
  document.body.classList.toggle("silent", Boolean(now.silent));
}

function showControls(now) {
  $("undo").disabled = !now.can_undo;
  $("pause").disabled = now.over;
  drawPause(now.paused);
}

const drawPause = onChange((paused) => {
  $("pause").dataset.move = paused ? "resume" : "pause";
  fill($("pause"), icon(paused ? "play" : "pause"), paused ? "Resume" : "Pause");
});

async function offerGuide() {
  newTable = (await send("/api/history?count=1")).games?.length === 0;
  if (state()) showLayout(state());
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-move], [data-games]");
  if (!button) return;
  const sheet = button.closest("dialog");
  if (!button.dataset.move) openGames();
  else if (await play(button.dataset.move)) sheet?.close();
});
$("more").onclick = openMenu;
$("rules").onclick = () => openRules(gameCalled(state()?.game ?? FREE_ROLL));
$("guide").onclick = () => openByName("guide");
$("no-guide").onclick = () => (prefer("guided", true), showLayout(state()));
$("lobby").append(tiles());

for (const show of [showLayout, showCall, showQuestion, showPanel, showControls, showTray, showMoves]) onState(show);
onEvent("pins", showLights);
onStale((why) => {
  setText($("stale"), why);
  document.body.classList.toggle("stale", Boolean(why));
});

// The code has become a cookie, and need not stay where a passer-by can read it.
const address = new URL(location);
address.searchParams.delete("code");
history.replaceState(null, "", address);

connect();
if (may("owner") && !preference("guided", false)) offerGuide();
