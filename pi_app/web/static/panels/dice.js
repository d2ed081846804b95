// DICE: the die to match, everyone's build and letters, and the moves for when no camera judges.

import { die } from "../dice.js";
import { h } from "../dom.js";
import { forPlayer, openMove, playerButton } from "../open-moves.js";
import { register } from "../panel.js";
import { openByName } from "../sheet.js";

const PLACES = { top: "on top", left: "on the left", right: "on the right", near: "on the near side", far: "on the far side" };
const SPELT_OUT = 5; // letters that fit a card. Of a longer word, it shows the latest one and a count
const STEPS = { fingers: "Rest fingers on your anchor.", unclear: "The order is unclear.", taps: "The order is still unclear." };

/** Only the shape matters, so each die shows its highest face. */
const shape = (kind) => die(Number(kind.slice(1)), kind);
const described = ({ kind, place }) => `${kind} ${PLACES[place]}`;
const isOut = ({ panel }, name) => !panel.order.includes(name) || panel.out.includes(name);

register("dice", {
  actions({ turn, call_to_play: step, panel: { next, calling } }) {
    const sheet = (name, words, move, look = "") => {
      const [content, about] = forPlayer(name, words, `controls ${look}`);
      return h("button", { ...about, disabled: !openMove(move), onclick: () => openByName("building", move) }, content);
    };
    return [
      next
        ? [playerButton(turn, "Matched", `place ${next.kind} ${next.place}`, "primary controls"), playerButton(turn, `No ${next.kind}`, "no-die", "controls")]
        : [sheet(turn, "Adds…", "place", step === "taps" ? "" : "primary"), calling ? sheet(null, "Order…", "order", step === "taps" ? "primary" : "") : playerButton(turn, "Passes", "pass", "controls")],
      sheet(null, "Mishap…", "bump", "narrow"),
    ];
  },

  board: ({ over }) => !over && h("button", { class: "quiet controls", onclick: () => openByName("building", "legend") }, "What the lights mean"),

  score(state, name) {
    const [{ word }, held] = [state.panel, state.scores[name]];
    const about = { class: "letters", role: "img", "aria-label": `Letters: ${word.slice(0, held).join("-") || "none"}` };
    const drawn = word.map((letter, place) => h("span", { class: place < held && "held" }, letter));
    return h("span", about, word.length > SPELT_OUT ? [drawn[held - 1], h("b", {}, `${held}/${word.length}`)] : drawn);
  },

  note(state, name) {
    const { order, leader, calling, ordered, build } = state.panel;
    if (isOut(state, name)) return "Out";
    if (state.over) return null;
    if (calling && state.claims && Object.hasOwn(state.claims, name)) return state.claims[name] ? `Calls ${ordinal(state.claims[name])}` : "Fingers again";
    if (!ordered && !(build > 1 && name === leader)) return null; // only an earned lead is known yet
    return name === leader ? "Leads" : ordinal(order.indexOf(name) + 1);
  },

  picture(state, name) {
    const { order, next, builds } = state.panel;
    const toCome = next && !isOut(state, name) && order.indexOf(name) >= order.indexOf(state.turn);
    return order.includes(name) && build(builds[name], toCome && next);
  },

  out: isOut,
  brief: () => true,
  // Words about what to put right need the room.
  dice: ({ hint, panel: { next } }) => (next && !hint ? { values: [Number(next.kind.slice(1))], kinds: [next.kind] } : {}),

  prompt({ turn, prompt, claims, call_to_play: step, panel }) {
    const words = STEPS[step] ?? (claims && STEPS.fingers);
    return { player: (panel.ordered && !words) || panel.build > 1 ? turn : null, words: words || prompt };
  },

  help({ count, call_to_play: step, panel: { next, lap, ordered, order, build } }) {
    if (count) return `${count.player}'s palm: ${count.seconds} of 3. Lift it after 3 ${next ? `for no ${next.kind}` : "to pass"}.`;
    if (step === "taps") return "Tap Order… to set it, or show your fingers once more.";
    if (step === "unclear") return "Where a light asks, show your fingers again.";
    if (!ordered) return step === "anchors" ? "Put a d6 on the cross of your card." : fingersHelp(order, build > 1);
    return next && next.place !== "top" && (lap > 1 ? "It must sit against the full face." : "It must touch the anchor.");
  },

  emblem: () => [die("", "d8"), die(2), die("", "d12")],
  needs: () =>
    h("p", { class: "inline" }, h("small", {}, "For the camera to judge, each player builds on a printed card."), h("button", { onclick: () => openByName("mat") }, "Print…")),
});

const ordinal = (place) => `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;

function fingersHelp(order, leadIsEarned) {
  if (leadIsEarned && order.length < 3) return `${order[0]} has earned the lead, and may begin.`;
  const [first, most] = [leadIsEarned ? 2 : 1, Math.min(order.length, 5)];
  const places = `Show ${first} ${most - first > 1 ? "to" : "or"} ${most} fingers for your place${order.length > 5 ? ", or none for sixth" : ""}.`;
  return `${leadIsEarned ? `${order[0]} has earned the lead. ` : ""}${places} Then all lift together.`;
}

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
