// Every move redraws a panel, which must not shut a fold that someone is using.

import { h } from "../dom.js";

const opened = {};

export function fold(key, title, parts, onopen) {
  function ontoggle({ target }) {
    opened[key] = target.open;
    if (target.open) onopen?.();
  }
  return h("details", { open: opened[key], ontoggle }, h("summary", {}, title), h("div", { class: "rows" }, parts));
}
