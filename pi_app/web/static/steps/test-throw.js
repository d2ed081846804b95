import { post } from "../api.js";
import { dice } from "../dice.js";
import { fill, h } from "../dom.js";
import { onState, state } from "../feed.js";
import { idle, latestCall } from "../games.js";
import { livePicture } from "../live.js";

const PATIENCE = 15_000; // milliseconds
const NOTHING_SEEN = "No throw has been seen. Check that the picture moves, that the dice land inside the outline, and that there is enough light.";

export const testThrow = {
  title: "Make a test throw",
  tall: true,
  draw(body, done, foot) {
    const first = state();
    const counts = !idle(first) && !first.over && !first.paused;
    const result = h("div", { role: "status" });
    fill(
      body,
      h("p", {}, "Throw a few dice, and take your hand away. Do the numbers match?"),
      livePicture(),
      counts && h("p", { class: "banner bad" }, "A game is on, so the throw will count. Pause it first to practise."),
    );
    fill(foot, result, first.camera?.demo && h("button", { onclick: () => post("/api/demo/throw") }, "Throw in the demo tray"));

    let waited = false;
    function show(now) {
      const [look, ...words] = verdict(now, first) ?? (waited ? ["bad", now.camera.advice ?? NOTHING_SEEN] : ["", "Waiting for a throw…"]);
      result.className = `banner reading ${look}`;
      fill(result, words);
    }
    const timer = setTimeout(() => ((waited = true), show(state())), PATIENCE);
    const stop = onState(show);
    return () => (clearTimeout(timer), stop());
  },
};

/** How the latest throw went and why, if there has been one since the state `first`. */
function verdict(now, first) {
  const { camera, question, offer, notice } = now;
  const call = latestCall(now);
  const fresh = (part) => now[part] && now[part].id !== first[part]?.id;
  const shown = ({ dice: values, kinds }) => h("span", { class: "dice" }, dice(values, kinds));
  if (!camera || camera.problem) return ["bad", camera?.problem ?? "No picture has come from the camera."];
  if (fresh("question")) return ["bad", `The camera is not sure, and would ask: ${question.text} ${camera.advice ?? "More light often helps."}`];
  if (fresh("void")) return ["bad", `${now.void.text} That would be thrown again.`];
  if (fresh("offer")) return ["", shown(offer), "These were read, but not seen to roll. Throw from further away, or switch on Dice cup under More."];
  if (notice && notice !== first.notice) return ["", notice];
  if (call.moves !== latestCall(first).moves) return call.dice.length ? ["good", shown(call), call.say] : ["bad", call.say];
  return null;
}
