// Calibration in three parts: the markers, the tray's corners, and the stations for DICE.

import { post, send, toast } from "../api.js";
import { fill, h, onChange } from "../dom.js";
import { confirmFirst, openSheet } from "../sheet.js";
import { mat } from "./mat.js";
import { markablePicture } from "./calibration-picture.js";

const SEATS = [1, 2, 3, 4, 5, 6];
const MOST_CORNERS = 12;
const NUDGE = 0.06; // of the picture: a tap this near to a corner moves it
const POLL = 1000; // milliseconds

export const calibration = {
  title: "Calibrate the table",
  wide: true,
  tall: true,
  draw(body, done, foot) {
    const prompt = h("p", { class: "prompt", "aria-live": "polite" });
    const findings = h("div", { class: "rows findings", role: "status" });
    const controls = h("div", { class: "rows" });
    const picture = markablePicture((point) => {
      part.tap?.(point);
      redraw();
    });
    const showFindings = onChange((report) => fill(findings, found(report)));
    let part;
    let saves = 0;

    const guide = {
      report: { camera: null, outline: null, stations: [], warnings: [] },
      done,
      redraw,
      go(next) {
        const focused = [controls, foot].some((each) => each.contains(document.activeElement));
        toast("");
        part = next(guide);
        fill(controls, part.controls);
        fill(foot, part.buttons);
        redraw();
        if (focused) picture.view.focus();
      },
      async save(path, content) {
        const answer = await post(path, content);
        saves++;
        if (answer) guide.report = answer;
        redraw();
        return answer;
      },
    };

    function redraw() {
      const { words, corners, stations } = part.now();
      if (prompt.textContent !== words) prompt.textContent = words;
      picture.show(corners ?? guide.report.outline ?? [], stations ?? guide.report.stations);
      showFindings({ camera: guide.report.camera, warnings: guide.report.warnings });
    }

    async function poll() {
      const before = saves;
      const answer = await send("/api/calibration");
      if (answer.status === 200 && saves === before) guide.report = answer;
      redraw();
    }

    body.append(prompt, picture.view, controls, findings);
    guide.go(markers);
    poll();
    const timer = setInterval(poll, POLL);
    return { tidy: () => clearInterval(timer), unsaved: () => part.unsaved?.(), save: () => part.save() };
  },
};

// Each part gives its main buttons and other controls, what a tap does, and `now()`: its words and
// marks as they stand. One that holds taps gives `unsaved` and `save` too.

function markers(guide) {
  const use = async () => (await guide.save("/api/calibration/markers")) && guide.go(tray(false));
  const warning = "The camera's measurements, the tray's outline and every seat are forgotten.";
  const forget = button("Forget it all…", () => confirmFirst("Forget it all?", warning, "Forget it", () => guide.save("/api/calibration/forget")), "quiet danger");
  return {
    buttons: buttons(button("No printer", () => guide.go(tray(true))), button("Use the markers", use, "primary")),
    controls: [button("Print the mat…", () => openSheet(mat)), forget],
    now() {
      forget.hidden = !guide.report.camera && !guide.report.outline;
      return { words: "Lay the mat's tray sheet or station cards flat in the picture." };
    },
  };
}

const tray = (measuring) => (guide) => {
  const corners = [];
  const sides = [side("Length, cm", 25), side("Width, cm", 20)];
  const measures = () => measuring && corners.length === 4;
  const size = () => (measures() ? sides.map((each) => each.lastChild.value * 10) : null);
  const store = () => (corners.length < 3 ? toast("A tray has three corners or more. Tap the rest, or undo these.") : guide.save("/api/tray", { outline: corners, size: size() }));
  const save = button("Save the tray", async () => (await store()) && guide.go(stations), "primary");
  const undo = button("Undo a tap", () => (corners.pop(), guide.redraw()));
  const keep = button("Keep the outline", () => guide.go(stations), "quiet");
  const unmark = async () => (await guide.save("/api/tray", { outline: null })) && (guide.go(stations), true);
  const none = button("No tray", () => (guide.report.outline ? confirmFirst("No tray?", "The outline that is marked now is forgotten.", "Forget it", unmark) : unmark()), "quiet");
  return {
    buttons: buttons(undo, save),
    controls: [measuring && h("div", { class: "sides" }, sides), buttons(keep, none)],
    unsaved: () => corners.length > 0,
    save: store,
    tap([x, y]) {
      const near = corners.findIndex((corner) => Math.hypot(corner[0] - x, corner[1] - y) < NUDGE);
      if (near >= 0) corners[near] = [x, y];
      else if (corners.length < MOST_CORNERS) corners.push([x, y]);
    },
    now() {
      save.disabled = corners.length < 3;
      undo.disabled = !corners.length;
      keep.hidden = !guide.report.outline;
      keep.disabled = none.disabled = corners.length > 0;
      let words = "Tap the corners of the tray's floor, going round.";
      if (measures()) words = "Give its rough size, and save. A tap near a corner moves it.";
      else if (measuring && corners.length > 4) words = "A round tray: only its outline will be kept.";
      return { words, corners: corners.length ? corners : null };
    },
  };
};

function stations(guide) {
  const marked = guide.report.stations.filter(({ card }) => !card);
  const all = () => [...guide.report.stations.filter(({ card }) => card), ...marked];
  const free = () => SEATS.find((seat) => !all().some((station) => station.seat === seat));
  const unfinished = () => marked.find(({ player }) => !player);
  let changed = false;

  async function store() {
    if (unfinished()) return toast(`Tap towards where player ${unfinished().seat} sits, or remove that seat.`);
    changed &&= !(await guide.save("/api/calibration/stations", { stations: marked }));
    return !changed;
  }
  const save = button("Done", async () => (await store()) && guide.done(), "primary");
  const undo = button("Remove a seat", () => (marked.pop(), (changed = true), guide.redraw()));
  return {
    buttons: buttons(undo, save),
    unsaved: () => changed,
    save: store,
    tap(point) {
      if (!guide.report.camera) return;
      if (unfinished()) unfinished().player = point;
      else if (free()) marked.push({ seat: free(), anchor: point });
      changed = true;
    },
    now() {
      save.disabled = Boolean(unfinished());
      undo.disabled = !marked.length;
      let words = "All six seats are in place.";
      if (!guide.report.camera) words = "Dice will be read. For DICE, lay out the station cards.";
      else if (unfinished()) words = `Now tap towards where player ${unfinished().seat} sits.`;
      else if (free()) words = `Ready. For DICE seat ${free()}, lay its card or tap where it builds.`;
      return { words, stations: all() };
    },
  };
}

function found({ camera, warnings }) {
  const cm = (millimetres) => Math.round(millimetres / 10);
  const measured =
    camera &&
    `Measured from ${camera.from}: the camera is ${cm(camera.height)} cm up, tilted ${Math.round(camera.tilt)}°, ` +
      `and covers ${camera.covers.map(cm).join(" × ")} cm. A die is at least ${camera.die} pixels wide.`;
  return [
    warnings.map((warning) => h("p", { class: "banner" }, warning)),
    h("small", {}, measured || "The table is not measured yet."),
  ];
}

const button = (words, onclick, look) => h("button", { class: look, onclick }, words);
const buttons = (...row) => h("div", { class: "buttons" }, row);
const side = (words, value) =>
  h("label", { class: "field" }, words, h("input", { type: "number", min: 5, max: 200, step: "any", value }));
