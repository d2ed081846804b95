// Controls that several sheets use.

import { h, icon } from "./dom.js";

/** One box and its button. The box is emptied if `act` resolves to true. */
export function lineForm(label, words, act, more = {}) {
  const input = h("input", { "aria-label": label, placeholder: label, autocomplete: "off", required: true, ...more });
  async function onsubmit(event) {
    event.preventDefault();
    if (await act(input.value)) input.value = "";
  }
  return h("form", { class: "inline", onsubmit }, input, h("button", {}, words));
}

/** "Ann, Bob, Cy" is three players. */
export const namesIn = (typed) => typed.split(/[,;，、،]/).map((name) => name.trim().replace(/\s+/g, " ")).filter(Boolean);

export const toggle = (label, note, on, set) =>
  h(
    "button",
    { class: "entry", role: "switch", "aria-label": label, "aria-checked": String(Boolean(on)), onclick: () => set(!on) },
    h("span", {}, label, note && h("small", {}, note)),
    h("span", { class: "switch" }),
  );

/** A line of a menu, which leads on to something more. */
export const entry = (picture, label, onclick) =>
  h("button", { class: "entry", onclick }, picture && icon(picture), h("span", {}, label), icon("next"));
