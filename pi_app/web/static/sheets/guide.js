// The first-run guide: each step of setting up, one after another.

import { fill, h } from "../dom.js";
import { prefer } from "../preferences.js";
import { closeSheets, openSheet } from "../sheet.js";
import { guide } from "../steps/index.js";

export function open() {
  openSheet({
    title: "Setting up",
    draw(body) {
      let tidy;
      const leave = () => typeof tidy === "function" && tidy();

      function go(place) {
        if (place === guide.length) {
          prefer("guided", true);
          document.getElementById("welcome").hidden = true;
          return closeSheets();
        }
        leave();
        const stage = h("div", { class: "rows" });
        const heading = h("h3", { class: "step", tabindex: -1 }, h("small", {}, `Step ${place + 1} of ${guide.length}`), guide[place].title);
        fill(
          body,
          h("div", { class: "progress" }, guide.map((_, each) => h("span", { class: each <= place && "reached" }))),
          heading,
          stage,
          h(
            "div",
            { class: "buttons stays" },
            place > 0 && h("button", { onclick: () => go(place - 1) }, "Back"),
            h("button", { class: "primary", onclick: () => go(place + 1) }, place + 1 < guide.length ? "Next" : "Finish"),
          ),
        );
        tidy = guide[place].draw(stage, () => stage.isConnected && go(place + 1));
        heading.focus();
      }

      go(0);
      return leave;
    },
  });
}
