import { get, send } from "../api.js";
import { fill, h, setText } from "../dom.js";
import { onState } from "../feed.js";
import { livePicture } from "../live.js";
import { invitePhone } from "./phone-camera.js";

const PATIENCE = 40_000; // milliseconds: a stream that does not answer takes a while to give up on

export const camera = {
  title: "Choose the camera",
  draw(body) {
    const watching = h("p", { role: "status" });
    const picture = livePicture();
    const list = h("div", { class: "entries" });
    const refusal = h("p", { class: "banner bad", role: "alert", hidden: true });
    const address = h("input", {
      "aria-label": "The stream's address",
      placeholder: "192.168.1.20:8080/video",
      inputmode: "url",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      required: true,
    });
    const use = h("button", {}, "Use");
    let cameras = [];

    function drawList(chosen) {
      const row = ({ source, name }) =>
        h("button", { class: "entry", "aria-pressed": String(source === chosen), onclick: () => choose({ source }) }, name);
      fill(list, cameras.map(row));
    }

    async function look() {
      const found = await get("/api/cameras");
      if (!found) return;
      cameras = found.cameras;
      drawList(found.chosen);
    }

    async function choose(wanted) {
      if (use.disabled) return false;
      use.disabled = true;
      if (wanted.address) use.textContent = "Trying…";
      setText(refusal, "");
      const answer = await send("/api/camera", wanted, PATIENCE);
      use.disabled = false;
      use.textContent = "Use";
      setText(refusal, answer.error);
      (answer.error ? refusal : watching).scrollIntoView({ block: "nearest" });
      if (answer.error) return false;
      address.value = ""; // it may hold a password
      drawList(answer.chosen);
      return true;
    }

    const save = () => choose({ address: address.value });
    fill(
      body,
      h("div", { class: "watching" }, watching, picture),
      h("button", { onclick: async () => (await choose({ source: "phone" })) && invitePhone() }, "Use a phone as the camera"),
      list,
      h("small", {}, "Or type the address of a network camera."),
      h("form", { class: "inline", onsubmit: (event) => (event.preventDefault(), save()) }, address, use),
      refusal,
      h("button", { class: "quiet", onclick: look }, "Look for cameras again"),
    );
    look();
    const tidy = onState(({ camera }) => {
      watching.className = camera?.problem ? "banner bad" : "banner good";
      setText(watching, camera?.problem ?? (camera && `Watching: ${camera.name}`));
      picture.hidden = Boolean(camera?.problem);
    });
    return { tidy, save, unsaved: () => Boolean(address.value.trim()) };
  },
};
