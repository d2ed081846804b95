// Starting a game, which never ends one that the player has not been shown.

import { play, sendOnce, toast } from "./api.js";
import { h, setText } from "./dom.js";
import { onState, showAgain, state } from "./feed.js";
import { chooseFreeRoll, gameCalled, idle } from "./games.js";
import { closeSheets, confirmFirst } from "./sheet.js";

const identity = ({ game_id: id, players, over }) => JSON.stringify([id, players, over]);

export async function startGame(wanted, after) {
  const answer = await sendOnce("/api/game", { ...wanted, after });
  toast(answer.error);
  if (answer.status === 200) chooseFreeRoll(answer), showAgain();
  return answer;
}

/** A rematch of a fairness test clears its count, so it is asked about. */
export function startAfresh() {
  const { revision, options, panel } = state();
  const warning = `The count for ${options.die} goes back to nothing, from ${panel.fairness.throws}.`;
  confirmFirst("Start afresh?", warning, "Start afresh", async () => (await play("rematch", { after: revision }), true));
}

/** A sheet's Start button. `describe` gives the game, players and options, or nothing if they are not ready. */
export function startFoot(foot, describe, started) {
  const warning = h("p", { class: "banner", role: "status" });
  let shown = state();

  function follow(now) {
    if (identity(now) === identity(shown)) shown = now; // play may go on; another game may not begin
    const underWay = !idle(shown) && !shown.over;
    setText(warning, underWay && `This ends the game of ${gameCalled(shown.game).title} that is on.`);
  }

  async function start(wanted) {
    if (!wanted) return;
    const answer = await startGame(wanted, shown.revision);
    if (answer.reason === "stale") follow((shown = state()));
    if (answer.status !== 200) return;
    started?.();
    closeSheets();
  }

  foot.append(warning, h("button", { class: "primary large", onclick: () => start(describe()) }, "Start"));
  return { start, tidy: onState(follow) };
}
