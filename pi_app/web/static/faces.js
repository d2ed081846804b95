// One die's row of six faces to choose from, for questions and corrections.

import { die } from "./dice.js";
import { h } from "./dom.js";

export function faces(label, chosen, choose) {
  const buttons = [1, 2, 3, 4, 5, 6].map((face) =>
    h(
      "button",
      {
        "aria-label": `${label}: ${face}`,
        "aria-pressed": String(face === chosen),
        onclick: () => choose(face),
      },
      die(face),
    ),
  );
  return h("div", { class: "faces" }, buttons);
}
