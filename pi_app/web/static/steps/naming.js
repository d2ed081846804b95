import { post } from "../api.js";
import { h } from "../dom.js";
import { state } from "../feed.js";

export const naming = {
  title: "Name this table",
  draw(body, done, foot) {
    const input = h("input", { value: state().table, maxlength: 40, autocomplete: "off", placeholder: "Red" });
    const save = () => post("/api/name", { name: input.value });
    const finish = async (event) => (event.preventDefault(), (await save()) && done());
    body.append(
      h("form", { onsubmit: finish }, h("label", { class: "field" }, "The table's name", input)),
      h("small", {}, "It shows on the page, the TV, the printed card and the results. Leave it empty for none."),
    );
    foot.append(h("button", { class: "primary", onclick: finish }, "Save"));
    return { unsaved: () => input.value !== input.defaultValue, save };
  },
};
