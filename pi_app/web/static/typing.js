// Typing a move, for when the camera cannot see it.

import { play } from "./api.js";
import { promptOf } from "./call.js";
import { lineForm } from "./controls.js";
import { h } from "./dom.js";
import { state } from "./feed.js";
import { closeSheets, openSheet } from "./sheet.js";

export function typeMove(begun = "") {
  const send = async (move) => (await play(move)) && closeSheets();
  const form = lineForm("Your move", "Play", send, { autocapitalize: "off", autofocus: true });
  const help = "Give a throw as its dice, such as 3 4, or a word such as stand, void or skip.";
  openSheet({
    title: "Type a move",
    draw: (body) => body.append(h("p", {}, promptOf(state()) ?? ""), form, h("small", {}, help)),
  });
  form.elements[0].value = begun;
}
