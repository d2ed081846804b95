import { post } from "../api.js";
import { latestCall } from "../call.js";
import { dice } from "../dice.js";
import { fill, h, onChange } from "../dom.js";
import { onState, state } from "../feed.js";
import { idle } from "../games.js";
import { livePicture } from "../live.js";

export const testThrow = {
  title: "Make a test throw",
  draw(body) {
    const { camera, over, paused } = state();
    const counts = !idle(state()) && !over && !paused;
    const result = h("div", { class: "banner reading", role: "status" });
    fill(
      body,
      h("p", {}, "Throw a few dice into the tray, and take your hand away. Do the numbers match?"),
      counts && h("p", { class: "banner bad" }, "A game is on, so the throw will count. Pause it first to practise."),
      livePicture(),
      result,
      camera?.demo && h("button", { onclick: () => post("/api/demo/throw") }, "Throw in the demo tray"),
    );
    let before = true; // what lay there when the step began is not its throw
    const draw = onChange(({ values, kinds, say, notice, question }) => {
      if (before) fill(result, "Waiting for a throw…");
      else if (question) fill(result, `The camera is not sure, and would ask: ${question} More light often helps.`);
      else fill(result, notice ?? [h("span", { class: "dice" }, dice(values, kinds)), say]);
      before = false;
    });
    return onState((now) => {
      const { dice: values, kinds, say, moves } = latestCall(now);
      draw({ values, kinds, say, moves, notice: now.notice, question: now.question?.text });
    });
  },
};
