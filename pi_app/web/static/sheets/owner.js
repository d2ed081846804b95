// The owner's menu: set-up, codes and shutting down.

import { get, post, send, toast } from "../api.js";
import { entry } from "../controls.js";
import { fill, h } from "../dom.js";
import { state } from "../feed.js";
import { closeSheets, confirmFirst, openSheet } from "../sheet.js";
import { extras, guide } from "../steps/index.js";
import { open as openGuide } from "./guide.js";
import { asOwner } from "./unlock.js";

const CODES = {
  player: ["The table's code", "Every phone but the owner's must scan the new code, and printed cards stop working. The view-only code changes too, so that no former guest can watch the camera: TVs will need the new link."],
  viewer: ["The view-only code", "TVs and overlays will need the new link."],
  owner: ["The owner's code", "Other phones that used it are shut out. This one stays in."],
};

export const open = () => asOwner(openMenu);

async function openMenu() {
  const { can_shut_down: canShutDown } = await send("/api/appliance");
  const { mqtt, silenced_by: silenced } = state();
  const warning = "The game is saved. To start again, unplug the table and plug it back in.";
  openSheet({
    title: "Set-up",
    draw: (body) =>
      fill(
        body,
        h("button", { class: "primary", onclick: openGuide }, "Guide me through it"),
        h("div", { class: "entries" }, entry("key", "Codes and the table card", () => openSheet({ title: "Codes", draw: drawCodes }))),
        [guide, extras].map((steps) => h("div", { class: "entries" }, steps.map((step) => entry(null, step.title, () => openSheet(step))))),
        mqtt && h("p", { class: `banner ${mqtt.connected ? "good" : "bad"}` }, mqtt.problem ?? `${mqtt.connected ? "Connected" : "Connecting"} to the broker at ${mqtt.broker}.`),
        silenced && h("button", { onclick: async () => (await post("/api/silent/lift")) && closeSheets() }, "Lift the organiser's silence"),
        canShutDown && h("button", { onclick: () => confirmFirst("Shut down?", warning, "Shut down", shutDown) }, "Shut down…"),
      ),
  });
}

async function shutDown() {
  if (!(await post("/api/shutdown"))) return false;
  closeSheets();
  toast("Shutting down. Unplug once the Pi's own green light has stopped flickering.");
  return true;
}

function changeCode(role, changed) {
  const [title, warning] = CODES[role];
  async function change() {
    const done = await post("/api/codes", { role });
    changed();
    return done;
  }
  confirmFirst(`Change ${title.toLowerCase()}?`, warning, "Change it", change);
}

async function drawCodes(body) {
  const codes = (await get("/api/codes"))?.codes;
  if (!codes) return;
  const row = ([role, [title]]) => {
    const onclick = () => changeCode(role, () => drawCodes(body));
    return h(
      "div",
      { class: "entry" },
      h("span", {}, h("small", {}, title), h("strong", { class: "code" }, codes[role])),
      h("button", { "aria-label": `Change ${title.toLowerCase()}`, onclick }, "Change"),
    );
  };
  fill(body, h("div", { class: "entries" }, Object.entries(CODES).map(row)), h("a", { class: "button primary", href: "/card" }, "Print the table card"));
}
