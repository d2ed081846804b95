// Beginning a fairness test, or going on with an earlier one.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { FREE_ROLL } from "../games.js";
import { openSheet } from "../sheet.js";
import { startFoot } from "../starting.js";

const KINDS = ["d4", "d6", "d8", "d10", "d100", "d12", "d20"];

export async function open() {
  const earlier = (await get("/api/fairness"))?.dice ?? [];
  const name = h("input", { required: true, autocomplete: "off", placeholder: "Old Red" });
  const kind = h("select", {}, h("option", { value: "" }, "As the first throw shows"), KINDS.map((each) => h("option", {}, each)));
  const test = (options) => ({ game: FREE_ROLL, players: [], options });
  const describe = () => name.reportValidity() && test({ die: name.value, ...(kind.value && { kind: kind.value }) });
  openSheet({
    title: "Is a die fair?",
    draw(body, done, foot) {
      const { start, tidy } = startFoot(foot, describe);
      const resume = (options) => h("button", { class: "chip spare", onclick: () => start(test(options)) }, h("bdi", {}, options.die), " ", h("small", {}, options.kind));
      fill(
        body,
        h("p", { class: "lead" }, "Throw one die by itself, again and again. The table counts its faces, and keeps the count under its name."),
        h("label", { class: "field" }, "Name of the die", name),
        h("label", { class: "field" }, "Kind of die", kind),
        earlier.length > 0 && [h("h3", {}, "Or go on with"), h("div", { class: "chips" }, earlier.map(resume))],
      );
      return tidy;
    },
  });
}
