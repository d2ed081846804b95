// Who is at the table: joining, leaving and renaming.

import { play, toast } from "../api.js";
import { lineForm, namesIn } from "../controls.js";
import { h, icon, patch, setText } from "../dom.js";
import { onState, state } from "../feed.js";
import { named } from "../games.js";
import { moveButton, openMove } from "../open-moves.js";
import { counter } from "../seats.js";
import { openSheet } from "../sheet.js";

export function open() {
  openSheet({
    title: "Players",
    tall: true,
    draw(body, done, foot) {
      const list = h("div", { class: "rows" });
      const note = h("small", {});
      const form = lineForm("New player", "Join", (typed) => join(typed, form), { autocapitalize: "words" });
      let shown = [...state().players]; // whoever leaves keeps their row, so that no other moves under a finger
      body.append(list, note);
      foot.append(form);
      return onState((now) => {
        const rest = Object.keys(now.scores).filter((name) => !shown.includes(name));
        shown = [...shown.map((name) => (Object.hasOwn(now.scores, name) ? name : rest.shift())), ...rest].filter(Boolean);
        patch(list, shown.map((name) => row(name, now.seats[name])));
        form.elements[1].disabled = !openMove("join");
        const later = now.over ? "The game is over. Choose the next one's players under Games." : "Players join and leave between turns.";
        setText(note, openMove("join") || openMove("leave") ? "Whoever leaves can join again, with their score." : later);
      });
    },
  });
}

async function join(typed, form) {
  const names = namesIn(typed);
  while (names.length && (await play(`join ${names[0]}`))) names.shift();
  form.elements[0].value = names.join(", "); // those who are not in yet
}

const row = (name, seat) =>
  h(
    "div",
    { class: "inline seated" },
    h(
      "button",
      { class: "name", "aria-label": `Rename ${name}`, disabled: !seat || !openMove("rename"), onclick: () => rename(name) },
      counter(name, seat),
      h("bdi", {}, name),
      icon("pencil"),
    ),
    seat
      ? moveButton("Leave", `leave ${named(name, state().players)}`, { "aria-label": `Leave: ${name}`, "data-stay": true })
      : moveButton("Rejoin", `join ${name}`, { "aria-label": `Rejoin: ${name}`, "data-stay": true }),
  );

/** Nothing is sent until Save, whatever other phones do meanwhile. */
function rename(name) {
  openSheet({
    title: `Rename ${name}`,
    draw(body, done) {
      async function save(typed) {
        if (!state().players.includes(name)) return toast(`Nobody is called ${name} any more.`);
        if (await play(`rename ${named(name, state().players)}, ${typed}`)) done();
      }
      body.append(lineForm("New name", "Save", save, { value: name, autofocus: true, onfocus: ({ target }) => target.select() }));
    },
  });
}
