// Sharing a strip out among the seats: a light runs along it, and the owner taps where each begins.

import { get, post, send } from "../api.js";
import { fill, h, setText } from "../dom.js";
import { onState } from "../feed.js";

const STEP = 350; // milliseconds that the light stays on each pixel
const MOST_SEATS = 12;
const NAMES = { strip: "The Pi's strip", wled: "The WLED" };
const NONE = "No strip is set. Name one under [strip] or [wled] in the settings, or start dicewatch with --wled.";

export const strip = {
  title: "Set up the light strip",
  async draw(body, done, foot) {
    const strips = (await get("/api/strips"))?.strips;
    if (!strips) return;
    if (!strips.length) return void fill(body, h("p", {}, NONE));
    const [known, stage, buttons] = [h("small", { role: "status" }), h("div", { class: "rows" }), h("div", { class: "rows" })];
    let editor, stopHearing;

    function choose(chosen) {
      tidy();
      editor = edit(chosen, stage, buttons, strips.length === 1 ? done : () => {});
      stopHearing = onState(({ lights }) => {
        const { says, problem } = lights?.[chosen.name] ?? chosen;
        known.className = problem ? "banner bad" : "";
        setText(known, problem ?? says);
      });
    }

    function tidy() {
      editor?.tidy();
      stopHearing?.();
    }

    const onchange = ({ target }) => choose(strips[target.selectedIndex]);
    const choice = h("select", { "aria-label": "Strip", onchange }, strips.map(({ name }) => h("option", {}, NAMES[name])));
    fill(body, strips.length > 1 && choice, stage, known);
    foot.append(buttons);
    choose(strips[0]);
    return { tidy, unsaved: () => editor.unsaved(), save: () => editor.save() };
  },
};

/** Shows the stored seats on the strip, until the owner marks new ones. */
function edit(stored, stage, buttons, done) {
  const path = `/api/strips/${stored.name}`;
  let marks = null; // where seats begin, in the order that the light met them
  let [pixel, running, ended, anticlockwise, sending] = [0, false, false, false, null];

  const map = h("div", { class: "strip-map", "aria-hidden": "true" });
  const slider = h("input", { type: "range", min: 0, max: stored.pixels - 1, "aria-label": "The white light's place", oninput: () => hold(slider.valueAsNumber) });
  const pause = h("button", { onclick: () => ((running = !running), refresh()) });
  const begins = h("button", { class: "primary large", onclick: () => (marks.push(pixel), refresh()) });
  const back = h("button", { onclick: () => hold(marks.pop()) }, "Take back");
  const ends = h("button", { onclick: () => ((ended = true), (running = false), draw()) }, "It ends here");

  // Seats go clockwise. Against that, the light meets seat 1 and then the last seat.
  const seats = () => (anticlockwise ? [...marks.slice(0, 1), ...marks.slice(1).reverse()] : marks);
  const layout = () => (marks ? { seats: seats(), end: pixel + 1 } : { seats: stored.seats, end: stored.end });

  function hold(to) {
    running = false;
    pixel = Math.min(Math.max(to, marks.at(-1) ?? 0), stored.pixels - 1);
    refresh();
  }

  function start() {
    [marks, pixel, running, ended] = [[], 0, true, false];
    draw();
  }

  async function save() {
    if (!marks) return true;
    const chosen = layout();
    if (!(await post(path, chosen))) return false;
    Object.assign(stored, chosen);
    marks = null;
    draw();
    return true;
  }

  function draw() {
    if (!marks) {
      fill(stage, h("p", {}, "The strip shows each seat in its colour, and the status light in white."), map);
      fill(buttons, h("button", { class: "primary", onclick: start }, "Mark the seats"));
    } else if (ended) {
      const onchange = ({ target }) => ((anticlockwise = target.checked), refresh());
      const box = h("input", { type: "checkbox", checked: anticlockwise, onchange });
      fill(stage, h("p", {}, "Do the colours run clockwise round the table, from seat 1?"), map, h("label", { class: "inline" }, box, "The strip runs anticlockwise"));
      const keep = h("button", { class: "primary", onclick: async () => (await save()) && done() }, "Save");
      fill(buttons, h("div", { class: "buttons" }, h("button", { onclick: start }, "Start again"), keep));
    } else {
      const nudge = (by, words, sign) => h("button", { "aria-label": words, onclick: () => hold(pixel + by) }, sign);
      fill(
        stage,
        h("p", {}, "Watch the white light. Tap as it reaches each seat, and at the end of the last one."),
        map,
        slider,
        h("div", { class: "buttons" }, nudge(-1, "One pixel back", "‹"), pause, nudge(1, "One pixel on", "›")),
      );
      fill(buttons, begins, h("div", { class: "buttons minor" }, back, ends));
    }
    refresh();
  }

  function refresh() {
    const shown = layout();
    drawMap(map, shown);
    if (marks) {
      slider.value = pixel;
      setText(pause, running ? "Pause" : "Run");
      setText(begins, marks.length < MOST_SEATS ? `Seat ${marks.length + 1} begins here` : "Every seat is marked");
      begins.disabled = marks.length === MOST_SEATS || pixel <= (marks.at(-1) ?? 0);
      back.disabled = ends.disabled = !marks.length;
    }
    sending ??= send(`${path}/preview`, { ...shown, pixel: marks && !ended ? pixel : null }).then(() => (sending = null));
  }

  // The light waits for the table's answer, so that it is never behind the place that a tap marks.
  const timer = setInterval(() => {
    if (!stage.isConnected) return tidy();
    if (running && !sending) pixel = Math.min(pixel + 1, stored.pixels - 1);
    refresh();
  }, STEP);

  async function tidy() {
    clearInterval(timer);
    await sending;
    send(`${path}/preview`, {});
  }

  draw();
  return { tidy, save, unsaved: () => Boolean(marks?.length) };
}

function drawMap(map, { seats, end }) {
  const starts = [0, ...seats].sort((a, b) => a - b);
  const part = (start, place) => {
    const seat = seats.indexOf(start) + 1;
    const span = h("span", {}, seat ? String(seat) : "");
    span.style.flexGrow = (starts[place + 1] ?? end) - start;
    span.style.background = seat ? `var(--seat-${seat})` : "var(--light-white)";
    return span;
  };
  fill(map, starts.map(part));
}
