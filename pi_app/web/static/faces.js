// The faces of one die, to choose from, for questions and corrections.

import { die, facesOf } from "./dice.js";
import { h } from "./dom.js";

export function faces(label, chosen, choose, kind, offered = facesOf(kind)) {
  const buttons = offered.map((face) =>
    h(
      "button",
      { "aria-label": `${label}: ${face}`, "aria-pressed": String(face === chosen), onclick: () => choose(face) },
      die(face, kind),
    ),
  );
  return h("div", { class: "faces", role: "group", "aria-label": label }, buttons);
}
