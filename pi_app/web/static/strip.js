// The strip above the game's moves, for what blocks nothing: dice on offer, a throw that did not
// count or may be the next player's, a logo to remember, or the suggestion of a cup.

import { play, post } from "./api.js";
import { dice } from "./dice.js";
import { $, fill, h, icon, onChange } from "./dom.js";
import { forPlayer, moveButton, openMove } from "./open-moves.js";
import { closeUp, marked } from "./photo.js";
import { watchAgain } from "./replay.js";
import { settle } from "./settle.js";
import { openWhile } from "./sheet.js";

export function showStrip(state) {
  const offer = state.offer && openMove("accept") && state.offer;
  drawStrip(state.question ? {} : { offer, player: offer && openMove("accept").player, unfit: state.void, theirs: openMove("theirs"), logo: state.logo, cup: state.suggest_cup });
  $("strip").dataset.about = (offer || state.void || state.logo)?.id;
  $("strip").hidden = !$("strip").firstChild;
}

const drawStrip = onChange(({ offer, player, unfit, theirs, logo, cup }) =>
  fill($("strip"), offer ? onOffer(offer, player) : unfit ? didNotCount(unfit) : theirs ? whoseThrow(theirs) : logo ? rememberLogo(logo) : cup && suggestCup()),
);

const dismiss = (label, onclick) => h("button", { class: "round", "aria-label": label, onclick }, icon("close"));

function onOffer({ id, dice: values, kinds }, player) {
  const [content, about] = forPlayer(player, "Count it", "primary");
  return [
    h("div", { class: "offer" }, h("small", {}, "Was this a throw?"), h("span", { class: "dice" }, dice(values, kinds))),
    h("button", { ...about, onclick: () => play("accept", { question: id }) }, content),
    dismiss("Not a throw", () => play("discard", { question: id })),
  ];
}

function didNotCount(thrown) {
  const culprit = thrown.picture && thrown.dice.find(({ doubt, box }) => doubt && box);
  const overrule = (values) => play(`overrule ${values}`.trim(), { question: thrown.id });
  const look = () =>
    openWhile((now) => now.void?.id, {
      title: "Why it did not count",
      draw(body, done, foot) {
        const countable = openMove("overrule") && thrown.counts.length > 0;
        const [choosing, counting] = countable ? settle(thrown, overrule) : [thrown.picture && marked(thrown)];
        fill(body, h("div", { class: "lead" }, h("p", {}, thrown.text), watchAgain(thrown.picture)), choosing);
        fill(foot, counting);
      },
    });
  const faces = thrown.dice.map(({ value }) => value);
  return [
    h("button", { class: "about", onclick: look }, culprit && closeUp(thrown, culprit.box), h("p", {}, thrown.text)),
    openMove("overrule") &&
      h("button", { onclick: thrown.guess ? () => overrule("") : look }, thrown.guess && faces.length < 3 ? `Count ${faces.join(", ")}` : "Count it", h("br", {}), thrown.guess ? " anyway" : " anyway…"),
  ];
}

const whoseThrow = ({ move, words }) => [h("p", {}, "Had the dice been passed on?"), moveButton(h("bdi", {}, words), move)];

function rememberLogo({ id, value, picture }) {
  const answer = (remember) => () => post("/api/logos/offer", { id, remember });
  return [
    h("img", { class: "close-up", src: picture, alt: "The face" }),
    h("p", {}, `Always count it as ${value}?`),
    h("button", { class: "primary", "aria-label": "Remember it", onclick: answer(true) }, "Remember"),
    dismiss("Do not remember it", answer(false)),
  ];
}

const suggestCup = () => [
  h("p", {}, "Do you throw from a cup?"),
  h("button", { class: "primary", onclick: () => post("/api/cup", { cup: true }) }, "Use a cup"),
  dismiss("No cup", () => post("/api/cup", { cup: false })),
];
