// Passing the table on: its QR code for a phone, and view-only links for screens.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { openSheet } from "../sheet.js";

export async function open() {
  const answer = await get("/api/codes");
  if (!answer) return;
  const { site, reachable, codes } = answer;
  const qr = (role, alt) => h("img", { class: "qr", src: `/api/codes/${role}.svg?${Date.now()}`, alt });
  // A link wraps between its parts, so that all of it can be read off and typed into a TV.
  const link = (label, path, more = "") =>
    h("div", { class: "link" }, label, h("code", {}, [site, `${path}?code=`, codes.viewer, more].map((part) => h("span", {}, part))));
  openSheet({
    title: "Invite",
    draw: (body) =>
      fill(
        body,
        !reachable && h("p", { class: "banner bad" }, "Only this machine can reach the table. Connect it to a network, and start dicewatch with --host 0.0.0.0."),
        qr("player", "QR code to join the table"),
        h("p", { class: "centred" }, "Scan it, or type this code at ", h("b", {}, site.replace("http://", "")), h("strong", { class: "code" }, codes.player)),
        h("small", { class: "centred" }, "Whoever has this can play and see the camera. Keep it out of the camera's view."),
        h(
          "details",
          {},
          h("summary", {}, "View only: a TV or OBS"),
          h(
            "div",
            { class: "rows" },
            h("small", {}, "Tap a link to select it."),
            link("Scoreboard", "/tv"),
            link("Scoreboard with the live tray", "/tv", "&tray"),
            link("Transparent overlay, for a browser source", "/overlay"),
            qr("viewer", "QR code to watch the scoreboard"),
          ),
        ),
      ),
  });
}
