// The owner's clips of disputed throws, to attach to a bug report.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { confirmFirst } from "../sheet.js";

const LISTED = 20;

export function download(address) {
  const reminder = "A clip shows all that the camera saw, which may include people. Look at it before you share it.";
  confirmFirst("Download?", reminder, "Download", () => (h("a", { href: address, download: true }).click(), true));
}

export const clips = {
  title: "Clips of disputed throws",
  async draw(body, done, foot) {
    const kept = (await get("/api/clips"))?.clips;
    if (!kept) return;
    const row = ({ file, read, answer }) => {
      const words = `Read as ${read?.map((value) => value ?? "?").join(" ") || "nothing"}. Answered: ${answer}`;
      const onclick = () => download(`/api/clips/${file.replace(/\.mkv$/, "")}.zip`);
      return h("div", { class: "entry" }, h("span", {}, words), h("button", { "aria-label": `Download: ${words}`, onclick }, "Download"));
    };
    fill(
      body,
      h("p", {}, "A throw that players answered, corrected or discarded is kept as a short clip. Clips stay on this machine, and go when the history is deleted."),
      kept.length ? h("div", { class: "entries" }, kept.slice(0, LISTED).map(row)) : h("small", {}, "No clip has been kept yet."),
    );
    fill(foot, kept.length > 0 && h("button", { class: "primary", onclick: () => download("/api/clips.zip") }, `Download all ${kept.length}`));
  },
};
