// The button that shows a throw again.

import { h, icon } from "./dom.js";
import { openByName } from "./sheet.js";

/** A throw's replay has the same name as its photo, whose address is `picture`. */
export const watchAgain = (picture) =>
  picture && h("button", { class: "again", onclick: () => openByName("replay", picture) }, icon("play"), "Watch again");
