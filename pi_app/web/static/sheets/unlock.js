// Asking for the owner's code, when something needs it.

import { may, post, toast } from "../api.js";
import { lineForm } from "../controls.js";
import { h } from "../dom.js";
import { openSheet } from "../sheet.js";

export function asOwner(act) {
  if (may("owner")) return act();
  openSheet({
    title: "For the owner",
    draw(body, done) {
      async function unlock(code) {
        const answer = await post("/join", new URLSearchParams({ code }));
        if (!answer) return;
        if (answer.role !== "owner") return toast("That is not the owner's code, which has twelve characters.");
        document.body.dataset.role = answer.role;
        done();
        act();
      }
      const help = "It is on the slip printed with the table card, and the command “sudo dicewatch code” on the Pi shows it.";
      const form = lineForm("The owner's code", "Unlock", unlock, { autocapitalize: "characters", spellcheck: "false", autofocus: true });
      body.append(form, h("small", {}, help));
    },
  });
}
