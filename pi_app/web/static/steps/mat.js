import { h } from "../dom.js";

export const mat = {
  title: "Print the mat",
  draw(body, done, foot) {
    const pdf = (paper, words) => h("a", { class: "button primary", href: `/api/mat.pdf?paper=${paper}`, download: true }, words);
    body.append(
      h("p", {}, "The mat is a sheet for the tray, which measures the camera, and six station cards for DICE."),
      h("small", {}, "Print it at 100% on matt paper, and check its 10 cm ruler."),
    );
    foot.append(h("div", { class: "buttons" }, pdf("a4", "A4"), pdf("letter", "Letter")));
  },
};
