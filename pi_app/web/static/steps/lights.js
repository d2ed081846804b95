import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { state } from "../feed.js";
import { pinLamps } from "../lights.js";
import { openSheet } from "../sheet.js";
import { strip } from "./strip.js";

export const lights = {
  title: "Try the lights and buzzer",
  async draw(body) {
    const appliance = await get("/api/appliance");
    if (!appliance) return;
    const onchange = ({ target }) => post("/api/brightness", { brightness: Number(target.value) });
    const strips = Object.values(state().lights ?? {});
    fill(
      body,
      strips.map(({ problem }) => problem && h("p", { class: "banner bad" }, problem)),
      strips.length > 0 && h("button", { onclick: () => openSheet(strip) }, strip.title),
      h("p", {}, `${strips.length ? "The strip shows every seat, and each" : "Each"} LED comes on in turn${state().silent ? ". The buzzer stays quiet in silent mode" : ", and then the buzzer sounds"}. Every one is optional.`),
      pinLamps(),
      appliance.mock && h("small", {}, "This machine has no pins, so they show only here."),
      Object.entries(appliance.faults).map(([part, why]) => h("p", { class: "banner bad" }, `${part}: ${why}`)),
      h("button", { onclick: () => post("/api/pins/try") }, "Try them"),
      h("label", { class: "field" }, "Brightness", h("input", { type: "range", min: 1, max: 100, value: appliance.brightness, onchange })),
    );
  },
};
