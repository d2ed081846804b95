// Logo faces: the offer to remember one, and the owner's list of those that were learned.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { confirmFirst } from "../sheet.js";

const picture = (logo) => h("img", { src: logo.picture, alt: `The logo for ${logo.value}`, width: 64, height: 64 });

/** A banner for the state's `logo`, which blocks nothing. */
export function logoOffer(logo) {
  const answer = (remember) => () => post("/api/logos/offer", { id: logo.id, remember });
  return h(
    "div",
    { class: "banner rows" },
    h("div", { class: "inline" }, picture(logo), h("p", {}, `Count this logo as ${logo.value} from now on?`)),
    h("div", { class: "buttons" }, h("button", { onclick: answer(false) }, "No"), h("button", { class: "primary", onclick: answer(true) }, "Remember it")),
  );
}

export const logos = {
  title: "Logo dice",
  async draw(body) {
    function show(book) {
      if (!book) return false;
      const row = (logo) => {
        const forget = async () => show(await post("/api/logos/forget", { id: logo.id }));
        const onclick = () => confirmFirst("Forget this logo?", "It will have to be learned again.", "Forget it", forget);
        return h("div", { class: "entry" }, picture(logo), h("span", {}, `Counts as ${logo.value}`), h("button", { "aria-label": `Forget the logo for ${logo.value}`, onclick }, "Forget"));
      };
      fill(
        body,
        h("p", {}, "Throw a logo face in a game and say what it is worth. The table then offers to remember it."),
        book.logos.length ? h("div", { class: "entries" }, book.logos.map(row)) : h("small", {}, "No logo has been learned yet."),
        book.named && h("small", {}, `Any other logo counts as ${book.named}, as the settings say.`),
      );
      return true;
    }
    show(await get("/api/logos"));
  },
};
