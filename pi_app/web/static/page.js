// The page is a picture of the table's state, redrawn whenever that changes.

import { may, post, send, sendMove, toast } from "./api.js";
import { showAnnouncement, showCall } from "./call.js";
import { $, fill, h, icon, onChange, setText, toTop } from "./dom.js";
import { connect, onEvent, onStale, onState, state } from "./feed.js";
import { fit } from "./fit.js";
import { atHome, chooseFreeRoll, FREE_ROLL, gameCalled } from "./games.js";
import { showLights } from "./lights.js";
import { openGames, openRules, tiles } from "./lobby.js";
import { openMenu } from "./menu.js";
import { showMoves } from "./moves.js";
import { openMove } from "./open-moves.js";
import { panelOf, showPanel } from "./panel.js";
import { prefer, preference } from "./preferences.js";
import { showQuestion, tooSoon } from "./question.js";
import { arrangeScores, drawScores, everyone, foremost } from "./scores.js";
import { confirmFirst, openByName, openSheet } from "./sheet.js";
import { showStrip } from "./strip.js";
import { showTray } from "./tray.js";
import { typeMove } from "./typing.js";

const SCORES = { pictures: [1.3, 1.15, 1, 0.85], cards: [1, 0.9], lines: [0.9], brief: [1, 0.9, 0.8] };
let newTable = false; // it has never been set up or played on

function showLayout(now) {
  if (now.options.expression) chooseFreeRoll(now); // so that taking it off does not lead home
  const home = atHome(now) && may("player");
  const unused = home && !now.moves && !now.question;
  $("call").hidden = Boolean(now.question) || (unused && !now.notice && !now.paused);
  $("demo").hidden = !unused || !now.camera?.demo;
  $("lobby").hidden = !home;
  $("welcome").hidden = !home || !newTable;
  $("panel").hidden = !$("panel").firstChild || home;
  // A question takes the place of the game's moves, unless one of those must come first.
  $("actions").hidden = !$("actions").firstChild || home || Boolean(now.question && !tooSoon(now.question));
  document.body.classList.toggle("at-home", home && !now.question);
  document.body.classList.toggle("brief", panelOf(now.game).brief(now));
  document.body.classList.toggle("silent", Boolean(now.silent));
}

/** What stands in the way of play, the worst first. */
function troubles(now) {
  const outputs = may("owner") ? [...Object.values(now.lights ?? {}), now.mqtt, now.discord] : [];
  const camera = now.camera?.problem && `${now.camera.problem} Moves can still be typed, under More.`;
  return [now.trouble, camera, now.camera?.advice, ...outputs.map((each) => each?.problem)].filter(Boolean);
}

function showTrouble(now) {
  showAnnouncement(now);
  const [worst] = troubles(now);
  $("trouble").hidden = !worst;
  $("trouble").classList.toggle("bad", Boolean(now.trouble ?? now.camera?.problem));
  setText($("trouble").firstChild, worst && worst[0].toUpperCase() + worst.slice(1));
}

const showNewGame = onChange(toTop);

function showScores(now) {
  showNewGame([now.game, now.game_id]);
  drawScores($("scores"), now, foremost(now));
}

function showControls(now) {
  $("undo").disabled = !openMove("undo");
  $("undo").dataset.about = now.last;
  $("undo").title = now.last ? `Takes back ${now.last}` : "";
  $("pause").disabled = !openMove(now.paused ? "resume" : "pause");
  drawPause(now.paused);
}

const drawPause = onChange((paused) => {
  $("pause").dataset.move = paused ? "resume" : "pause";
  fill($("pause"), icon(paused ? "play" : "pause"), paused ? "Resume" : "Pause");
});

/** The moves take the room that they need, then the scores, and the call has the rest. */
function fitAll() {
  const now = state();
  if (!now) return;
  fit($("heading"), 0.65);
  fit($("answers"), 0.8);
  const room = [innerWidth, innerHeight, ...["dock", "trouble", "stale", "announcement"].map((id) => $(id).offsetHeight), !now.question];
  arrangeScores(SCORES, room);
  fit($(now.question ? "question" : "call"), 0.55);

  // Whatever had no room among the scores is shown in full below them.
  const { picture, note } = panelOf(now.game);
  const { layout } = $("scores").dataset;
  const cut = (picture && layout !== "pictures") || (note && layout === "brief") || $("scores").children.length < everyone(now).length;
  $("standings").dataset.layout = picture ? "pictures" : "cards";
  drawScores($("standings"), now, cut && !now.question ? everyone(now) : []);
}

async function offerGuide() {
  const unset = !preference("guided", false) && (await send("/api/calibration")).new;
  newTable = Boolean(unset) && (await send("/api/history?count=1")).games?.length === 0;
  if (state()) showLayout(state());
}

function dropGuide() {
  if (may("owner")) post("/api/calibration/done");
  else prefer("guided", true);
  newTable = false;
  showLayout(state());
}

async function playOrAsk(move) {
  const { status, error, reason, revision } = await sendMove(move);
  if (reason !== "counted") return toast(error), status === 200;
  const again = async () => (toast((await sendMove("read anyway", { after: revision })).error), true);
  confirmFirst("Count them again?", "These dice have been counted. Count them again only if they were thrown again.", "Count them again", again);
  return true;
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-move], [data-typed], [data-games]");
  if (!button) return;
  const sheet = !("stay" in button.dataset) && button.closest("dialog");
  if (button.dataset.typed) typeMove(button.dataset.typed);
  else if (!button.dataset.move) openGames();
  else if ((await playOrAsk(button.dataset.move)) && sheet) sheet.close();
});
$("more").onclick = openMenu;
$("rules").onclick = () => openRules(gameCalled(state()?.game ?? FREE_ROLL));
$("trouble").onclick = () =>
  openSheet({ title: "Needs attention", draw: (body) => fill(body, troubles(state()).map((words) => h("p", { class: "banner" }, words))) });
$("type-code").onclick = () => openByName("unlock");
$("guide").onclick = () => openByName("guide");
$("no-guide").onclick = dropGuide;
addEventListener("guided", dropGuide);
$("lobby").append(tiles());

for (const show of [showCall, showQuestion, showPanel, showStrip, showScores, showTrouble, showLayout, showControls, showTray, showMoves, fitAll]) onState(show);
onEvent("pins", showLights);
onStale((why) => {
  setText($("stale"), why);
  document.body.classList.toggle("stale", Boolean(why));
  if (!why && newTable) offerGuide(); // another phone may have set it up meanwhile
  fitAll();
});
addEventListener("resize", fitAll);
new ResizeObserver(fitAll).observe($("dock"));

// The code has become a cookie, and need not stay where a passer-by can read it.
const address = new URL(location);
address.searchParams.delete("code");
history.replaceState(null, "", address);

connect();
if (may("player")) offerGuide();
