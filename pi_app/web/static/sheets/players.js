// Who is at the table: joining, leaving and renaming.

import { play } from "../api.js";
import { lineForm } from "../controls.js";
import { fill, h, onChange } from "../dom.js";
import { onState } from "../feed.js";
import { counter } from "../seats.js";
import { openSheet } from "../sheet.js";

export function open() {
  openSheet({
    title: "Players",
    draw(body) {
      const list = h("div", { class: "rows" });
      const draw = onChange((players) => fill(list, players.map((name) => row(players, name))));
      const join = lineForm("New player", "Join", (name) => play(`join ${name}`));
      body.append(h("small", {}, "Edit a name to change it. Whoever leaves can join again, with their score."), list, join);
      return onState(({ players }) => draw(players));
    },
  });
}

function row(players, name) {
  async function rename({ target }) {
    if (!(await play(`rename ${name}, ${target.value}`))) target.value = name;
  }
  return h(
    "div",
    { class: "inline" },
    counter(players, name),
    h("input", { value: name, "aria-label": `Rename ${name}`, onchange: rename }),
    h("button", { "aria-label": `Leave: ${name}`, onclick: () => play(`leave ${name}`) }, "Leave"),
  );
}
