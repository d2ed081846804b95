// The owner's list of the logo faces that the table has learned.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { confirmFirst } from "../sheet.js";

const picture = (logo) => h("img", { src: logo.picture, alt: `The logo for ${logo.value}`, width: 64, height: 64 });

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
