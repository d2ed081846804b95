// The views that are only watched: the TV's scoreboard and the overlay.

import { showAnnouncement, showCall } from "./call.js";
import { dice } from "./dice.js";
import { $, fill, h, onChange, setText } from "./dom.js";
import { connect, onStale, onState, state } from "./feed.js";
import { fit } from "./fit.js";
import { livePicture } from "./live.js";
import { panelOf, showPanel } from "./panel.js";
import { marked } from "./photo.js";
import { arrangeScores, drawScores, foremost } from "./scores.js";
import "./theme.js";

const MOST_ON_TV = 30; // players who can be read across a room
const SCORES = { pictures: [1.5, 1.3, 1.15, 1, 0.85], lines: [2, 1.7, 1.5, 1.35, 1.2, 1.1, 1, 0.9], brief: [1.1, 0.95, 0.8, 0.7, 0.6] };

function showTv(now) {
  const doubted = now.question ?? (now.void && { ...now.void, isVoid: true });
  $("call").classList.toggle("checking", Boolean(doubted));
  $("asked").hidden = !doubted && !now.offer;
  drawDoubt({ doubted, offer: now.offer });
  setText($("trouble"), now.trouble ?? now.camera?.problem);
  $("silent").hidden = !now.silent;
  showPanel(now);
  drawScores($("scores"), now, panelOf(now.game).fullCard ? [] : foremost(now, MOST_ON_TV));
  const shown = (part) => !part.matches(".controls");
  $("actions").hidden = ![...$("actions").children].some(shown);
  $("game").hidden = ($("actions").hidden && ![...$("panel").children].some(shown)) || (!now.players.length && !now.moves);
  $("board").classList.toggle("crowded", now.players.length > (panelOf(now.game).fullCard ? 3 : 6));
  fitTv();
}

const drawDoubt = onChange(({ doubted, offer }) =>
  fill(
    $("asked"),
    doubted && [h("p", {}, doubted.isVoid ? "No throw. Throw again." : "Please check, on a phone"), h("h2", {}, doubted.text), doubted.picture && marked(doubted)],
    !doubted && offer && h("div", { class: "offered" }, "Not counted yet: ", dice(offer.dice, offer.kinds)),
  ),
);

/** Nobody can scroll a TV, so everything is made as large as fits. */
function fitTv() {
  fit($("call"), 0.4);
  fit($("game"), 0.5, state()?.players.length ? 1 : 1.3);
  arrangeScores(SCORES, [innerWidth, innerHeight, $("game").offsetHeight]);
}

function showOverlay(now) {
  drawScores($("scores"), now, foremost(now));
  $("call").hidden = !now.players.length && !now.moves;
  if (now.question) setText($("prompt"), "Checking that throw…");
}

onState((now) => {
  showCall(now);
  showAnnouncement(now);
  $("call").hidden = false;
  ($("board") ? showTv : showOverlay)(now);
});
onStale((why) => {
  setText($("stale"), why);
  document.body.classList.toggle("stale", Boolean(why));
});
if ($("board")) {
  addEventListener("resize", fitTv);
  if (new URLSearchParams(location.search).has("tray")) $("call").prepend(livePicture());
}
connect();
