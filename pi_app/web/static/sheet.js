// A dialog that rises from the foot of a phone's screen.

import { $, h, icon } from "./dom.js";
import { liveRegion, repeatIfCutShort } from "./spoken.js";

/** `step.draw(body, done)` fills the sheet, and may return a function that tidies up. */
export function openSheet(step) {
  const twin = [...document.querySelectorAll("dialog[open]")].find((each) => each.getAttribute("aria-label") === step.title);
  if (twin) return twin; // tapped twice while it was being fetched
  const body = h("div", { class: "rows sheet-body" });
  const close = () => sheet.close();
  const sheet = h(
    "dialog",
    { "aria-label": step.title, class: step.wide && "wide", onclick: ({ target }) => target === sheet && close() },
    h(
      "div",
      { class: "sheet-head" },
      h("h2", {}, step.title),
      h("button", { class: "round", "aria-label": "Close", onclick: close }, icon("close")),
    ),
    body,
    liveRegion(),
  );
  document.body.append(sheet);
  const tidy = step.draw(body, close);
  sheet.addEventListener("close", () => {
    if (typeof tidy === "function") tidy();
    if (sheet.contains($("toast"))) document.body.append($("toast"));
    sheet.remove();
    repeatIfCutShort();
  });
  sheet.showModal();
  return sheet;
}

export function closeSheets() {
  for (const sheet of document.querySelectorAll("dialog[open]")) sheet.close();
}

/** Ask before doing what cannot be undone. `act` resolves to whether it was done. */
export function confirmFirst(title, warning, words, act) {
  openSheet({
    title,
    draw(body, done) {
      const yes = h("button", { class: "danger", onclick: async () => (await act()) && done() }, words);
      body.append(h("p", {}, warning), h("div", { class: "buttons" }, h("button", { onclick: done }, "Cancel"), yes));
    },
  });
}
