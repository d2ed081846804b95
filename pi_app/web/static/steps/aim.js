import { h } from "../dom.js";
import { onState } from "../feed.js";
import { livePicture } from "../live.js";

export const aim = {
  title: "Aim the camera",
  draw(body) {
    const verdict = h("p", { role: "status" });
    const advice = "Fill the picture with the tray. Tilt the camera about 30°, so that it sees the dice's sides, and keep faces out of view.";
    body.append(h("p", {}, advice), livePicture(), verdict);
    return onState(({ camera }) => {
      const trouble = camera ? (camera.problem ?? camera.advice) : "No picture has come from the camera yet.";
      verdict.className = trouble ? "banner bad" : "banner good";
      verdict.textContent = trouble ?? "The camera has no complaint.";
    });
  },
};
