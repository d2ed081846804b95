// Asking for a code, when this phone holds too little for what is wanted.

import { may, post, toast } from "../api.js";
import { lineForm } from "../controls.js";
import { h } from "../dom.js";
import { openSheet } from "../sheet.js";

const CODES = {
  owner: {
    title: "For the owner",
    label: "The owner's code",
    help: "It is in the terminal where dicewatch runs, and on the slip printed with the table card. On a Pi, “sudo dicewatch code” shows it.",
    wrong: "That is not the owner's code, which has twelve characters.",
  },
  player: {
    title: "Join in",
    label: "The table's code",
    help: "It is on the table's card, and under More › Invite on a phone that is playing.",
    wrong: "That code can only watch.",
  },
};

function withRole(role, act) {
  if (may(role)) return act();
  const { title, label, help, wrong } = CODES[role];
  openSheet({
    title,
    draw(body, done) {
      async function unlock(code) {
        const answer = await post("/join", new URLSearchParams({ code }));
        if (!answer) return;
        document.body.dataset.role = answer.role;
        if (!may(role)) return toast(wrong);
        done();
        act();
      }
      body.append(lineForm(label, "Unlock", unlock, { autocapitalize: "characters", spellcheck: "false", autofocus: true }), h("small", {}, help));
    },
  });
}

export const asOwner = (act) => withRole("owner", act);

/** For a phone that can only watch. Its stream must be opened again with the new code. */
export const open = () => withRole("player", () => location.reload());
