// Free roll: the total and its expression, or the fairness test of a named die.

import { play } from "../api.js";
import { lineForm } from "../controls.js";
import { die, facesOf, numeral } from "../dice.js";
import { fill, h } from "../dom.js";
import { showAgain, state } from "../feed.js";
import { openMove } from "../open-moves.js";
import { register, stat } from "../panel.js";
import { prefer, preference } from "../preferences.js";
import { openSheet } from "../sheet.js";
import { startAfresh, startGame } from "../starting.js";

const USUAL = { Sum: "off", Advantage: "2d20kh1", Disadvantage: "2d20kl1", "Ability score": "4d6dl1", "Count 4 or more": "8d6>=4" };
const MARKS = { success: "success", dropped: "dropped", again: "again", replaced: "rerolled", explodes: "one more" };
const KINDS = ["d4", "d6", "d8", "d10", "d100", "d12", "d20"];
const A_THROW = /^\s*(?:(?:d[\d%]+\s*[:=]\s*)?\d+(?:[\s,;]+|$))+$/i; // as against an expression
const HANDFUL = 10; // more dice than this are shown by their counts
const MOST_RECENT = 6;

register("free-roll", {
  actions: ({ options }) => (options.die ? testButtons(options) : [whoRolls(options), expressionForm()]),
  afterwards: ({ options }) => options.die && h("button", { class: "primary controls", onclick: () => startGame({ game: "free-roll", players: [], options }, state().revision) }, "Go on testing"),
  board: ({ panel, options, over }) => (panel.fairness ? fairness(panel.fairness) : !options.die && [total(panel), !over && usual(panel)]),
  brief: ({ options }) => Boolean(options.die),
});

function total({ total: sum, dice, expression, label, worked_out: workedOut }) {
  const shown = ({ kind, value, mark, many }) =>
    h("span", { class: mark }, die(value, kind), h("small", {}, many ? `×${many}${mark && mark !== "success" ? ` ${MARKS[mark]}` : ""}` : (MARKS[mark] ?? kind)));
  const title = expression && (workedOut || sum === null) ? expression : expression ? "Plain sum" : "Total";
  return h("div", { class: "roll" }, stat(title, sum, label), h("div", { tabindex: dice.length > 3 && 0 }, (dice.length > HANDFUL ? counted(dice) : dice).map(shown)));
}

/** One of each face, the highest first, with how many there are of it. */
function counted(dice) {
  const groups = new Map();
  for (const each of [...dice].sort((a, b) => b.value - a.value)) {
    const key = [each.kind, each.value, each.mark].join();
    groups.set(key, { ...each, many: (groups.get(key)?.many ?? 0) + 1 });
  }
  return [...groups.values()];
}

function usual({ expression, label }) {
  const now = [expression ?? "off", label].filter(Boolean).join(" ");
  const choice = (words, text) => h("button", { "aria-pressed": String(text === now), disabled: !openMove("roll"), onclick: () => setRoll(text) }, h("bdi", {}, words));
  const recent = preference("rolls", []).map(({ label: words, text }) => choice(words ?? text, text));
  return h("div", { class: "buttons usual controls" }, recent, Object.entries(USUAL).map((each) => choice(...each)));
}

/** A phone that has a name makes the roll its own. It keeps what it has set, for one tap next time. */
async function setRoll(text) {
  const me = preference("me");
  if (me && rolling().options.roller !== me && !(await play(`roller ${me}`))) return false;
  if (!(await play(`roll ${text}`))) return false;
  const { expression, label } = rolling().options;
  const whole = [expression, label].filter(Boolean).join(" ");
  const rolls = preference("rolls", []);
  if (whole && !Object.values(USUAL).includes(whole) && !rolls.some((each) => each.text === whole)) {
    prefer("rolls", [{ label, text: whole }, ...rolls.filter((each) => !label || each.label !== label)].slice(0, MOST_RECENT));
    showAgain();
  }
  return true;
}

const rolling = () => state().free_roll ?? state();

function whoRolls({ roller }) {
  const me = preference("me");
  const mine = Boolean(me) && roller === me;
  return h("button", { class: "controls mine", "aria-pressed": String(mine), onclick: () => (me && !mine ? play(`roller ${me}`) : askName()) }, "My roll");
}

function askName() {
  openSheet({
    title: "Whose phone is this?",
    draw(body, done) {
      async function save(name) {
        if (!(await play(`roller ${name}`))) return;
        prefer("me", rolling().options.roller ?? null);
        showAgain();
        done();
      }
      fill(
        body,
        lineForm("Your name", "Save", save, { value: preference("me"), autofocus: true, autocapitalize: "words" }),
        h("small", {}, "From then on, one tap on My roll, or on one of your recent rolls, says that the next throw is yours."),
        preference("me") && h("button", { onclick: () => save("off") }, "Roll with no name"),
      );
    },
  });
}

function expressionForm() {
  const act = (text) => (A_THROW.test(text) ? play(text) : setRoll(text));
  const form = lineForm("An expression, or the dice thrown", "Set", act, { placeholder: "d20+5 or 17 4", autocapitalize: "off" });
  form.classList.add("controls");
  return form;
}

/** For a die that the camera cannot read: a tap for each throw. It stays open for the next. */
function enterRolls({ die: name }) {
  function draw(body, kind) {
    const face = (value) => h("button", { "aria-label": `Rolled ${value}`, onclick: async () => (await play(`${kind}:${value}`)) && draw(body, kind) }, die(value, kind));
    const { options, say, panel } = state();
    fill(
      body,
      !options.kind && h("div", { class: "kinds" }, KINDS.map((each) => h("button", { "aria-pressed": String(each === kind), onclick: () => draw(body, each) }, each))),
      h("p", { role: "status" }, panel.fairness?.throws ? `${panel.fairness.throws} counted. Last: ${say}` : kind ? "Tap the face that came up." : "Which kind of die is it?"),
      kind && h("div", { class: "faces" }, facesOf(kind).map(face)),
    );
  }
  openSheet({ title: `Enter rolls of ${name}`, draw: (body) => draw(body, state().options.kind) });
}

function testButtons(options) {
  const name = options.die;
  const stop = () => startGame({ game: "free-roll", players: [] }, state().revision);
  return [
    h("button", { class: "controls primary", onclick: () => enterRolls(options) }, "Enter rolls"),
    h("a", { class: "button controls narrow", href: `/api/fairness.csv?${new URLSearchParams({ die: name })}`, download: true }, "CSV"),
    h("button", { class: "controls", disabled: !openMove("rematch") || !state().panel.fairness?.throws, onclick: startAfresh }, "Start afresh…"),
    h("button", { class: "controls", onclick: stop }, "Stop testing"),
  ];
}

function fairness(test) {
  const { die: name, kind, throws, unanswered, chi_squared: statistic, degrees, p } = test;
  const chance = p === null ? "too few for p" : p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
  return [
    h("h2", {}, h("bdi", {}, name), " ", h("small", {}, `${kind}, ${throws} ${throws === 1 ? "throw" : "throws"}`)),
    histogram(test),
    h("p", { class: `banner verdict ${{ fair: "good", unfair: "bad" }[test.verdict] ?? ""}` }, test.words),
    h("div", { class: "stats" }, stat(`χ², ${degrees} d.f.`, statistic.toFixed(1), chance), stat("Unanswered", unanswered)),
    h("small", {}, "Whiskers are 95% intervals, and the dashed line is a fair share. Even a fair die misses it on one face in twenty."),
    test.caveat && h("small", {}, test.caveat),
  ];
}

function histogram({ faces, throws, kind }) {
  const tallest = Math.max(...faces.map(({ interval }) => interval[1]));
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  function sized(element, shares) {
    for (const [name, share] of Object.entries(shares)) element.style.setProperty(`--${name}`, percent(share / tallest));
    return element;
  }
  const column = ({ face, count, interval: [low, high] }) =>
    h(
      "li",
      {},
      h("span", { class: "sr" }, `${face}: ${count} times, between ${percent(low)} and ${percent(high)}`),
      h("small", { "aria-hidden": "true" }, count),
      sized(h("div", { class: "plot" }, h("b", {}), throws > 0 && h("i", {})), { low, high, share: count / (throws || 1), fair: 1 / faces.length }),
      h("span", { "aria-hidden": "true" }, numeral(face, kind)),
    );
  return h("ol", { class: `histogram${faces.length > 12 ? " fine" : ""}`, "aria-label": "How often each face came up" }, faces.map(column));
}
