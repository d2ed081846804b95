// The first-run guide: each step of setting up, one after another.

import { fill, h } from "../dom.js";
import { askToSave, begin, closeSheets, openSheet } from "../sheet.js";
import { guide } from "../steps/index.js";
import { asOwner } from "./unlock.js";

export const open = () => asOwner(() => openSheet({ title: "Setting up", wide: true, tall: true, draw }));

function draw(body, close, foot) {
  const head = body.parentNode.querySelector(".sheet-head");
  const progress = head.appendChild(h("div", { class: "progress" }));
  const heading = head.querySelector("h2");
  let running, saving;

  function go(place) {
    if (place === guide.length) {
      dispatchEvent(new Event("guided"));
      return closeSheets();
    }
    running?.tidy();
    const [stage, own] = [h("div", { class: "rows" }), h("div", { class: "rows" })];
    const back = () => (running.unsaved() ? askToSave(running, () => go(place - 1)) : go(place - 1));
    fill(heading, h("small", {}, `Step ${place + 1} of ${guide.length} `), guide[place].title);
    fill(progress, guide.map((_, each) => h("span", { class: each <= place && "reached" })));
    fill(body, stage);
    foot.dataset.about = place;
    fill(
      foot,
      own,
      h(
        "div",
        { class: "buttons onward" },
        h("button", { disabled: place === 0, onclick: back }, "Back"),
        h("button", { onclick: () => next(place) }, place + 1 < guide.length ? "Next" : "Finish"),
      ),
    );
    running = begin(guide[place], stage, () => stage.isConnected && go(place + 1), own);
    heading.tabIndex = -1;
    heading.focus();
  }

  async function next(place) {
    if (saving) return;
    saving = true;
    const saved = !running.unsaved() || (await running.save());
    saving = false;
    if (saved) go(place + 1);
  }

  go(0);
  return { tidy: () => running.tidy(), unsaved: () => running.unsaved(), save: () => running.save() };
}
