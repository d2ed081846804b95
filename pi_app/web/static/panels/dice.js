// DICE: the die to match, everyone's build and letters, and the moves for when no camera judges.

import { die } from "../dice.js";
import { h } from "../dom.js";
import { forPlayer, openMove, playerButton } from "../open-moves.js";
import { register } from "../panel.js";
import { openByName } from "../sheet.js";

const PLACES = { top: "on top", left: "on the left", right: "on the right", near: "on the near side", far: "on the far side" };
const CALL_TO_PLAY = "Rest fingers on your anchor: one to go first, two second, three third. Then all lift together.";

/** Only the shape matters, so each die shows its highest face. */
const shape = (kind) => die(Number(kind.slice(1)), kind);
const described = ({ kind, place }) => `${kind} ${PLACES[place]}`;
const isOut = ({ panel }, name) => !panel.order.includes(name) || panel.out.includes(name);

register("dice", {
  actions({ turn, panel: { next, calling } }) {
    const sheet = (name, words, move, look = "") => {
      const [content, about] = forPlayer(name, words, `controls ${look}`);
      return h("button", { ...about, disabled: !openMove(move), onclick: () => openByName("building", move) }, content);
    };
    return [
      next
        ? [playerButton(turn, "Matched", `place ${next.kind} ${next.place}`, "primary controls"), playerButton(turn, `No ${next.kind}`, "no-die", "controls")]
        : [sheet(turn, "Adds…", "place", "primary"), calling ? sheet(null, "Order…", "order") : playerButton(turn, "Passes", "pass", "controls")],
      sheet(null, "Mishap…", "bump", "narrow"),
    ];
  },

  board: ({ over }) => !over && h("button", { class: "quiet controls", onclick: () => openByName("building", "legend") }, "What the lights mean"),

  score(state, name) {
    const [{ word }, held] = [state.panel, state.scores[name]];
    const about = { class: `letters${word.length < 6 ? " short" : ""}`, role: "img", "aria-label": `Letters: ${word.slice(0, held).join("-") || "none"}` };
    return h("span", about, word.map((letter, place) => h("span", { class: place < held && "held" }, letter)));
  },

  note(state, name) {
    const { order, leader, calling } = state.panel;
    if (isOut(state, name)) return "Out";
    if (state.over) return null;
    if (calling && state.claims && Object.hasOwn(state.claims, name)) return state.claims[name] ? `Calls ${ordinal(state.claims[name])}` : "Fingers again";
    return name === leader ? "Leads" : ordinal(order.indexOf(name) + 1);
  },

  picture(state, name) {
    const { order, next, builds } = state.panel;
    const toCome = next && !isOut(state, name) && order.indexOf(name) >= order.indexOf(state.turn);
    return order.includes(name) && build(builds[name], toCome && next);
  },

  out: isOut,
  brief: () => true,
  dice: ({ panel: { next } }) => (next ? { values: [Number(next.kind.slice(1))], kinds: [next.kind] } : {}),

  help({ panel: { next, lap, calling } }) {
    if (calling) return CALL_TO_PLAY;
    return next && next.place !== "top" && (lap > 1 ? "It must sit against the full face." : "It must touch the anchor.");
  },

  emblem: () => [die("", "d8"), die(2), die("", "d12")],
  needs: () =>
    h("p", { class: "inline" }, h("small", {}, "For the camera to judge, each player builds on a printed card."), h("button", { onclick: () => openByName("mat") }, "Print…")),
});

const ordinal = (place) => `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;

/** The tower from the side, and next to it the anchor's four sides from above. */
function build(placed, wanted) {
  const pieces = wanted ? [...placed, wanted] : placed;
  const drawn = (piece) => h("span", { class: `at-${piece.place}${piece === wanted ? " to-come" : ""}` }, shape(piece.kind));
  const anchor = () => h("span", { class: "anchor" }, die(""));
  const tower = pieces.filter(({ place }) => place === "top");
  const sides = ["far", "left", "right", "near"].map((side) => {
    const piece = pieces.find(({ place }) => place === side);
    return piece ? drawn(piece) : h("span", { class: `at-${side} empty` });
  });
  const picture = h(
    "div",
    { class: "build", role: "img", "aria-label": placed.map(described).join(", ") || "Just the anchor" },
    (tower.length > 0 || !pieces.length) && h("div", { class: "tower" }, anchor(), tower.map(drawn)),
    pieces.length > tower.length && h("div", { class: "around" }, anchor(), sides),
  );
  picture.style.setProperty("--levels", tower.length + 1);
  return picture;
}
