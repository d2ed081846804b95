// Settling a doubtful throw: its photo, its dice, and the faces that the chosen die may show.

import { die, facesOf, numeral } from "./dice.js";
import { fill, h } from "./dom.js";
import { faces } from "./faces.js";
import { closeUp, marked } from "./photo.js";
import { openSheet } from "./sheet.js";

const LIKELIEST = 6; // faces shown at first, of a die that has more

/**
 * `seen` is a question or a void throw, and `answer` is given the dice, written as a move.
 * Returns two elements: where the faces are chosen, and the buttons that count them.
 */
export function settle(seen, answer) {
  const part = h("div", { class: "settle" });
  const buttons = h("div", { class: "answers" });
  const { counts, owners = [] } = seen;
  const kinds = Object.keys(seen.faces);
  const blank = () => ({ value: null, kind: kinds.includes("d6") ? "d6" : kinds[0] });
  const rows = seen.dice.map((each) => ({ ...each }));
  while (rows.length < (counts.find((count) => count >= rows.length) ?? 0)) rows.push(blank());
  const fits = () => counts.includes(rows.length);
  const unsure = () => rows.filter((row) => row.doubt || row.value === null);
  let chosen = unsure()[0] ?? rows[0];
  // While one die is all that is in doubt, a tap on its face is the whole answer.
  let lone = fits() && rows.length !== owners.length && (rows.length === 1 || unsure().length === 1);

  const move = () => rows.map(({ value, kind }) => (seen.kind === "roll" ? `${kind}:${value}` : value)).join(" ");
  const nameOf = (row) => `Die ${rows.indexOf(row) + 1}`;

  function choose(face, kind = chosen.kind) {
    Object.assign(chosen, { value: face, kind, doubt: null });
    if (lone) return answer(move());
    chosen = unsure()[0] ?? chosen;
    draw();
  }

  function change(words, label, act) {
    return h("button", { "aria-label": label, onclick: () => (act(), (lone = false), draw()) }, words);
  }

  function wholeThrow() {
    const tab = (row) =>
      h(
        "button",
        {
          class: unsure().includes(row) && "doubt",
          "aria-label": `${nameOf(row)} shows ${row.value ?? "nothing yet"}`,
          "aria-pressed": String(row === chosen),
          onclick: () => ((lone &&= row === chosen), (chosen = row), draw()),
        },
        die(row.value, row.kind),
      );
    const remove = () => (rows.splice(rows.indexOf(chosen), 1), (chosen = unsure()[0] ?? rows[0]));
    return h(
      "div",
      { class: "throw controls" },
      h("div", {}, rows.map(tab)),
      rows.length > Math.min(...counts) && change("−", `Leave out die ${rows.indexOf(chosen) + 1}`, remove),
      rows.length < Math.max(...counts) && change("+", "Add a die", () => rows.push((chosen = blank()))),
      (kinds.length > 1 || facesOf(chosen.kind).length > LIKELIEST) && h("button", { class: "quiet other", onclick: everyFace }, "Other…"),
    );
  }

  function everyFace() {
    openSheet({
      title: `${nameOf(chosen)}: another face`,
      tall: kinds.length > 1,
      draw(body, done) {
        const show = (kind) =>
          fill(
            body,
            kinds.length > 1 && h("div", { class: "kinds" }, kinds.map((each) => h("button", { "aria-pressed": String(each === kind), onclick: () => show(each) }, each))),
            faces(nameOf(chosen), kind === chosen.kind && chosen.value, (face) => (done(), choose(face, kind)), kind),
          );
        show(chosen.kind);
      },
    });
  }

  function likelyFaces() {
    const all = facesOf(chosen.kind);
    const likely = [...new Set([...(chosen.likely ?? []), ...all])].filter((face) => all.includes(face)).slice(0, LIKELIEST);
    if (all.length > LIKELIEST && all.includes(chosen.value) && !likely.includes(chosen.value)) likely[LIKELIEST - 1] = chosen.value;
    return faces(nameOf(chosen), chosen.value, choose, chosen.kind, all.length > LIKELIEST ? likely : all);
  }

  function countButtons() {
    const ready = fits() && rows.every((row) => row.value !== null);
    const button = (words, text, best) => h("button", { class: best && "primary", disabled: !ready, onclick: () => answer(text) }, words);
    const [first, second] = rows.map((row) => row.value);
    if (!ready) return button(fits() ? "Choose each die's face" : `This throw is of ${counts.length > 2 ? `at most ${counts.at(-1)}` : counts.join(" or ")} ${counts.at(-1) === 1 ? "die" : "dice"}`);
    if (rows.length !== owners.length) {
      const values = rows.map(({ value, kind }) => numeral(value, kind)).join(", ");
      return button(rows.length > 8 ? `Count these ${rows.length} dice` : `Count ${values}`, move(), !["void", "fallen"].includes(seen.guess));
    }
    const share = (owner, value) => h("span", { class: "share" }, h("bdi", {}, owner), ` ${value}`);
    const order = (a, b, best) => button([share(owners[0], a), h("span", { class: "sr" }, ", "), share(owners[1], b)], `${a} ${b}`, best);
    return [order(first, second, true), first !== second && order(second, first, false)];
  }

  function draw() {
    const scrolled = part.querySelector(".throw > div")?.scrollLeft;
    fill(
      part,
      seen.picture && h("div", { class: "evidence" }, chosen.box && closeUp(seen, chosen.box), marked(seen)),
      (counts.join() !== "1" || rows.length > 1 || facesOf(chosen.kind).length > LIKELIEST) && wholeThrow(),
      likelyFaces(),
    );
    part.querySelector(".throw > div")?.scrollTo(scrolled, 0);
    fill(buttons, countButtons());
  }

  draw();
  return [part, buttons];
}
