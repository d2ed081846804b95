// What lies behind More.

import { may, post } from "./api.js";
import { entry, toggle } from "./controls.js";
import { fill, h, onChange, patch } from "./dom.js";
import { onState } from "./feed.js";
import { gameCalled, idle } from "./games.js";
import { KEYS } from "./keys.js";
import { moveButton, openMove, playerButton } from "./open-moves.js";
import { prefer, preference } from "./preferences.js";
import { openByName, openSheet } from "./sheet.js";
import { applyTheme, THEMES } from "./theme.js";
import { typeMove } from "./typing.js";

export function openMenu() {
  openSheet({
    title: "The table",
    draw(body) {
      const [moves, switches] = [h("div", { class: "buttons grid menu-moves" }), h("div", { class: "entries" })];
      fill(body, may("player") && [moves, switches], forThisPhone());
      const drawSwitches = onChange((now) => fill(switches, forTheTable(now)));
      return onState((now) => {
        patch(moves, commonMoves(now));
        const { silent, silent_because: why, cup } = now;
        drawSwitches({ seated: now.players.length > 0, silent, why, cup });
      });
    },
  });
}

/** A move that is not open is greyed and not removed, so that the others stay where they are. */
function commonMoves(now) {
  const playing = !idle(now) && !now.over;
  const thrown = !gameCalled(now.game).silent || openMove("throw");
  const droppers = now.panel.roll_off?.length ? now.panel.roll_off : null;
  return [
    h("button", { onclick: () => typeMove() }, "Type a move"),
    (thrown || now.over) && moveButton("Read the tray", "read"),
    playing && [
      playerButton(now.turn, "Skip this turn", "skip"),
      moveButton("End the game", "end"),
      thrown && (droppers?.map((name) => playerButton(name, "Dropped a die", `fallen ${name}`)) ?? playerButton(now.turn, "Dropped a die", "fallen")),
    ],
  ];
}

function forTheTable({ seated, silent, why, cup }) {
  const sheet = (picture, label, name) => entry(picture, label, () => openByName(name));
  const silence = toggle("Silent mode", why ?? "No buzzer, and no phone speaks", silent, (on) => post("/api/silent", { silent: on }));
  silence.disabled = Boolean(why);
  return [
    silence,
    toggle("Dice cup", "Uncovered dice count as a throw", cup, (on) => post("/api/cup", { cup: on })),
    seated && sheet("people", "Players", "players"),
    sheet("invite", "Invite a phone or TV", "invite"),
    sheet("clock", "History", "history"),
    sheet(may("owner") ? "sliders" : "key", "Set-up", "owner"),
  ];
}

function forThisPhone() {
  const onchange = ({ target }) => (prefer("theme", target.value), applyTheme());
  const choices = Object.entries(THEMES).map(([value, words]) =>
    h("option", { value, selected: value === preference("theme", "auto") }, words),
  );
  return h(
    "div",
    { class: "entries" },
    h("label", { class: "entry" }, h("span", {}, "Colours"), h("select", { onchange }, choices)),
    entry("keys", "Keyboard", () => openSheet({ title: "Keyboard", draw: drawKeys })),
  );
}

function drawKeys(body) {
  const set = (on) => (prefer("keys", on), drawKeys(body));
  const keys = Object.entries(KEYS).flatMap(([key, [words]]) => [h("dt", {}, h("kbd", {}, key.toUpperCase())), h("dd", {}, words)]);
  fill(body, h("dl", { class: "keys" }, keys), toggle("Single-key shortcuts", null, preference("keys", true), set));
}
