// A dialog that rises from the foot of a phone's screen.

import { toast } from "./api.js";
import { $, h, icon } from "./dom.js";
import { onState, state } from "./feed.js";
import { liveRegion, repeatIfCutShort } from "./spoken.js";

/**
 * Run `step.draw(body, done, foot)`. The body scrolls, and the foot is for the main button. It may
 * be async, and may give back a function that tidies up, or `{ tidy, unsaved, save }`.
 */
export function begin(step, body, done, foot) {
  const running = { unsaved: () => false, save: () => true, tidy: () => (ended = true) };
  let ended = false;
  Promise.resolve(step.draw(body, done, foot)).then((given) => {
    Object.assign(running, typeof given === "function" ? { tidy: given } : given?.nodeType ? {} : given);
    if (ended) running.tidy();
  });
  return running;
}

export function openSheet(step) {
  const twin = [...document.querySelectorAll("dialog[open]")].find((each) => each.getAttribute("aria-label") === step.title);
  if (twin) return twin; // tapped twice while it was being fetched
  const body = h("div", { class: "rows sheet-body" });
  const foot = h("div", { class: "sheet-foot" });
  const close = () => sheet.close();
  const leave = () => (running.unsaved() ? askToSave(running, close) : close());
  const sheet = h(
    "dialog",
    {
      "aria-label": step.title,
      class: [step.wide && "wide", step.tall && "tall"].filter(Boolean).join(" "),
      onclick: ({ target }) => target === sheet && leave(),
      oncancel: (event) => event.target === sheet && (event.preventDefault(), leave()),
    },
    h(
      "div",
      { class: "sheet-head" },
      h("h2", {}, step.title),
      h("button", { class: "round", "aria-label": "Close", onclick: leave }, icon("close")),
    ),
    body,
    foot,
    liveRegion(),
  );
  document.body.append(sheet);
  const running = begin(step, body, close, foot);
  // A body with nothing to focus could not otherwise be scrolled by keyboard.
  const scrolling = new ResizeObserver(() => body.scrollHeight > body.clientHeight && (body.tabIndex = 0));
  scrolling.observe(body);
  sheet.addEventListener("close", () => {
    running.tidy();
    scrolling.disconnect();
    if (sheet.contains($("toast"))) document.body.append($("toast"));
    sheet.remove();
    repeatIfCutShort();
  });
  sheet.showModal();
  return sheet;
}

/** A sheet about one moment of the game. It closes when `moment(state)` changes. */
export function openWhile(moment, step) {
  const key = (now) => JSON.stringify([now.game_id, now.over, moment(now)]);
  const began = key(state());
  const sheet = openSheet(step);
  const stop = onState((now) => {
    if (key(now) !== began) sheet.close();
  });
  sheet.addEventListener("close", stop);
}

/** The rarer sheets are fetched when they are first opened. */
export async function openByName(name, ...given) {
  try {
    (await import(`./sheets/${name}.js`)).open(...given);
  } catch (error) {
    toast("The table cannot be reached. Reload the page when it can.");
    throw error;
  }
}

export function closeSheets() {
  for (const sheet of document.querySelectorAll("dialog[open]")) sheet.close();
}

/** Ask before doing what cannot be undone. `act` resolves to whether it was done. */
export function confirmFirst(title, warning, words, act) {
  openSheet({
    title,
    draw(body, done, foot) {
      const yes = h("button", { class: "danger", onclick: async () => (await act()) && done() }, words);
      body.append(warning.nodeType ? warning : h("p", {}, warning));
      foot.append(h("div", { class: "buttons" }, h("button", { onclick: done }, "Cancel"), yes));
    },
  });
}

/** Before leaving a step that holds something unsaved. Closing this sheet goes back to the step. */
export function askToSave(running, leave) {
  openSheet({
    title: "Save it first?",
    draw(body, done, foot) {
      const choice = (words, look, act) => h("button", { class: look, onclick: async () => (done(), (await act()) && leave()) }, words);
      body.append(h("p", {}, "What you entered here has not been saved."));
      foot.append(h("div", { class: "buttons" }, choice("Discard it", null, () => true), choice("Save", "primary", () => running.save())));
    },
  });
}
