// The views that are only watched: the TV's scoreboard and the overlay.

import { showCall, showPanel } from "./call.js";
import { $, fill, h, onChange, setText } from "./dom.js";
import { connect, onStale, onState } from "./feed.js";
import { livePicture } from "./live.js";
import { player, standing } from "./panels/parts.js";
import { marked } from "./photo.js";
import "./theme.js";

function showTv(state) {
  const doubted = state.question ?? (state.void && { ...state.void, isVoid: true });
  $("call").classList.toggle("checking", Boolean(doubted));
  $("asked").hidden = !doubted;
  drawDoubt(doubted);
  setText($("notice"), !doubted && (state.camera?.problem ?? state.notice));
  showPanel(state);
  $("board").hidden = $("panel").hidden || (!state.players.length && !state.moves);
  fit();
}

const drawDoubt = onChange((doubted) =>
  fill($("asked"), doubted && [h("p", {}, doubted.isVoid ? "No throw. Throw again." : "Please check, on a phone"), h("h2", {}, doubted.text), doubted.picture && marked(doubted)]),
);

/** Nobody can scroll a TV, so what is in each half is made as large as fits. */
function fit() {
  for (const [half, largest] of [[$("call"), 1], [$("board"), 1.3]]) {
    const spills = () => half.scrollHeight > half.clientHeight + 1 || half.scrollWidth > half.clientWidth + 1;
    let size = largest;
    do half.style.setProperty("--fit", size);
    while (spills() && (size *= 0.93) > 0.3);
  }
}

function showOverlay(state) {
  const entry = (name) => h("li", { class: standing(state, name) }, player(state, name), h("strong", {}, state.scores[name]));
  fill($("standings"), state.players.map(entry));
  $("call").hidden = !state.players.length && !state.moves;
  if (state.question) setText($("prompt"), "Checking that throw…");
}

onState((state) => {
  showCall(state);
  $("call").hidden = false;
  ($("board") ? showTv : showOverlay)(state);
});
onStale((why) => {
  setText($("stale"), why);
  document.body.classList.toggle("stale", Boolean(why));
});
if ($("board")) {
  addEventListener("resize", fit);
  if (new URLSearchParams(location.search).has("tray")) $("call").prepend(livePicture());
}
connect();
