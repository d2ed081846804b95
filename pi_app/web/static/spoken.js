// The live region. An open sheet hides the page from screen readers, so each sheet has its own.

import { fill, h } from "./dom.js";

const CUT_SHORT = 2000; // milliseconds
let last = { at: -Infinity };

export const liveRegion = () => h("p", { class: "sr spoken", "aria-live": "polite" });

export function tellScreenReader(words) {
  const region = [...document.querySelectorAll(".spoken")].pop();
  fill(region, h("span", {}, words)); // a new node, so that the same words are read again
  last = { words, region, at: performance.now() };
}

/** A move often closes its sheet before the call has been read out. */
export function repeatIfCutShort() {
  if (performance.now() - last.at < CUT_SHORT && !last.region.isConnected) tellScreenReader(last.words);
}
