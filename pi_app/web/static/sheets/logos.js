// The owner's list of the faces that the table has learned.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { confirmFirst } from "../sheet.js";

const name = ({ kind, value }) => (kind === "d6" ? value : `${value} on a ${kind}`);
const picture = (logo) => h("img", { src: logo.picture, alt: `The face for ${name(logo)}`, width: 64, height: 64 });

export const logos = {
  title: "Learned dice",
  async draw(body) {
    function show(book) {
      if (!book) return false;
      const row = (logo) => {
        const forget = async () => show(await post("/api/logos/forget", { id: logo.id }));
        const onclick = () => confirmFirst("Forget this face?", "It will have to be learned again.", "Forget it", forget);
        return h("div", { class: "entry" }, picture(logo), h("span", {}, `${logo.remembered ? "Counts" : "Answered"} as ${name(logo)}`), h("button", { "aria-label": `Forget the face for ${name(logo)}`, onclick }, "Forget"));
      };
      fill(
        body,
        h("p", {}, "The table learns each face that you answer for or correct. After two answers that agree, or one tap on Remember, it stops asking."),
        book.logos.length ? h("div", { class: "entries" }, book.logos.map(row).reverse()) : h("small", {}, "No face has been learned yet."),
        book.named && h("small", {}, `Any other logo counts as ${book.named}, as the settings say.`),
      );
      return true;
    }
    show(await get("/api/logos"));
  },
};
