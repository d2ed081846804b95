// A throw or a falling tower in slow motion, ending on its photo.

import { may } from "../api.js";
import { fill, h } from "../dom.js";
import { marked } from "../photo.js";
import { openSheet } from "../sheet.js";
import { download } from "./clips.js";

const SLOWER = 3;
const LONGEST_STEP = 0.15; // seconds of the throw, so that a wait in it is not drawn out
const SHOWN = 4; // seconds at its end that play by themselves. The slider reaches the rest

export function open(picture) {
  const id = picture.match(/(\w+)\.jpg$/)[1];
  openSheet({
    title: "Watch again",
    async draw(body, done, foot) {
      fill(body, h("p", { role: "status" }, "Fetching the pictures…"));
      const replay = await fetchReplay(id);
      if (replay.error) return void fill(body, h("p", { role: "alert" }, replay.error));
      const { times, shots, size, area } = replay;
      const photo = marked({ ...replay, picture });
      const [still, moving] = [photo.querySelector("image"), photo.querySelectorAll("rect")];
      const slider = h("input", { type: "range", min: 0, max: shots.length, "aria-label": "Moment of the throw", oninput: () => show(+slider.value) });
      let timer;

      function show(place, playing) {
        clearTimeout(timer);
        const ended = place >= shots.length;
        slider.value = place;
        still.setAttribute("href", ended ? picture : shots[place]);
        for (const [name, value] of Object.entries(framing(size, ended ? [] : area))) still.setAttribute(name, value);
        for (const box of moving) box.style.visibility = ended ? "" : "hidden";
        const step = Math.min((times[place + 1] ?? Infinity) - times[place], LONGEST_STEP);
        if (playing && !ended) timer = setTimeout(show, 1000 * SLOWER * step, place + 1, true);
      }

      const play = () => show(times.findIndex((at) => at >= times.at(-1) - SHOWN), true);
      fill(body, h("div", { class: "replay" }, photo), slider);
      const save = may("owner") && !area.length && h("button", { onclick: () => download(`/api/clips/${id}.zip`) }, "Download…");
      fill(foot, h("div", { class: "buttons" }, save, h("button", { class: "primary", onclick: play }, "Play")));
      play();
      return () => (clearTimeout(timer), shots.forEach(URL.revokeObjectURL));
    },
  });
}

/** A station's photo is one area of the shots, which are enlarged until that fills it. */
function framing([wide, tall], [left = 0, top = 0, right = 1, bottom = 1]) {
  const [width, height] = [wide / (right - left), tall / (bottom - top)];
  return { x: -left * width, y: -top * height, width, height };
}

async function fetchReplay(id) {
  try {
    const response = await fetch(`/api/replays/${id}`);
    if (!response.ok) return await response.json();
    const form = await response.formData();
    return { ...JSON.parse(form.get("about")), shots: form.getAll("shot").map((shot) => URL.createObjectURL(shot)) };
  } catch {
    return { error: "The table cannot be reached." };
  }
}
