// The page is a picture of the table's state, redrawn whenever that changes.

import { listen, play } from "./api.js";
import { die } from "./dice.js";
import { $, fill, onChange, setText } from "./dom.js";
import { showLights } from "./lights.js";
import { showMenu } from "./menu.js";
import { showMoves } from "./moves.js";
import { panels } from "./panels/index.js";
import { showQuestion } from "./question.js";
import { askForNewGame, showSetup, titleOf } from "./setup.js";
import { showTray } from "./tray.js";

function show(state) {
  const { game, players, turn, scores, over, winner, options, panel } = state;
  setText($("title"), titleOf(game) ?? "dicewatch");
  setText($("notice"), state.notice);
  showSetup(state);
  showQuestion(state);
  showCall(state);
  drawPanel({ game, players, turn, scores, over, winner, options, panel });
  showControls(state);
  showTray(state);
  showMenu(state);
  showMoves(state);
}

function showCall(state) {
  $("call").hidden = !state.game || Boolean(state.question);
  $("call").classList.toggle("long", state.say.length > 60);
  $("call").classList.toggle("won", Boolean(state.winner));
  $("after").hidden = !state.over;
  setText($("say"), state.say);
  setText($("prompt"), state.paused ? "Paused: throws do not count." : !state.over && state.prompt);
  drawDice({ dice: state.dice ?? [], move: state.moves }); // two equal throws are two throws
}

const drawDice = onChange(({ dice }) => fill($("call-dice"), dice.map(die)));

const drawPanel = onChange((state) => {
  $("panel").hidden = !state.game;
  fill($("panel"), state.game && panels[state.game](state));
});

function showControls(state) {
  $("undo").disabled = !state.can_undo;
  $("pause").disabled = !state.game || state.over;
  $("pause").dataset.move = state.paused ? "resume" : "pause";
  $("pause").textContent = state.paused ? "Resume" : "Pause";
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-move], [data-new-game]");
  if (!button) return;
  if (button.dataset.move && !(await play(button.dataset.move))) return;
  button.closest("dialog")?.close();
  if (!button.dataset.move) askForNewGame();
});

listen(show, showLights);
