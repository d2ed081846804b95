import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { state } from "../feed.js";

export const lights = {
  title: "Try the lights and buzzer",
  async draw(body) {
    const appliance = await get("/api/appliance");
    if (!appliance) return;
    const onchange = ({ target }) => post("/api/brightness", { brightness: Number(target.value) });
    const lamps = document.getElementById("lights").cloneNode(true);
    lamps.removeAttribute("id");
    fill(
      body,
      h("p", {}, `Each light comes on in turn${state().silent ? ". The buzzer stays quiet in silent mode" : ", and then the buzzer sounds"}. Every one is optional.`),
      lamps,
      appliance.mock && h("small", {}, "This machine has no pins, so they show only here."),
      Object.entries(appliance.faults).map(([part, why]) => h("p", { class: "banner bad" }, `${part}: ${why}`)),
      h("button", { onclick: () => post("/api/pins/try") }, "Try them"),
      h("label", { class: "field" }, "Brightness", h("input", { type: "range", min: 1, max: 100, value: appliance.brightness, onchange })),
    );
  },
};
