// Inviting a phone to be the camera.

import { send } from "../api.js";
import { fill, h } from "../dom.js";
import { onState } from "../feed.js";
import { openSheet } from "../sheet.js";

const warning = (browser, steps) => h("p", {}, h("b", {}, browser), ` ${steps}`);

/** The sheet closes by itself when a phone's pictures begin to come. */
export async function invitePhone() {
  const { link, qr, error } = await send("/api/camera/invitation", {});
  openSheet({
    title: "Use a phone as the camera",
    draw(body, close) {
      const picture = qr && URL.createObjectURL(new Blob([qr], { type: "image/svg+xml" }));
      const unreachable = link && /^(127\.|localhost$|\[::1\])/.test(new URL(link).hostname);
      fill(
        body,
        error && h("p", { class: "banner bad" }, error),
        unreachable && h("p", { class: "banner bad" }, "Only this machine can reach the table. Connect it to a network, and start dicewatch with --host 0.0.0.0."),
        link && [
          h("p", {}, "Scan this with a phone on the same Wi-Fi. Its browser will warn that the connection is not private, because the table made its own certificate. That is expected."),
          h("img", { class: "qr", src: picture, alt: "QR code for the phone that is to be the camera" }),
          warning("In Safari,", "tap Show Details, then “visit this website”."),
          warning("In Chrome,", "tap Advanced, then Proceed."),
          h("p", {}, "Then allow the camera, and prop the phone over the tray."),
          h("small", {}, "The code works once, within ten minutes. It lets that phone send pictures, and do nothing else."),
        ],
        (link || isSecureContext) && h("a", { class: "button", href: isSecureContext ? "/camera" : link, target: "_blank" }, "Use this device's own camera"),
      );
      let waiting = false;
      const stop = onState(({ camera }) => {
        if (camera?.problem) waiting = true;
        else if (waiting) close();
      });
      return { tidy: () => (stop(), URL.revokeObjectURL(picture)) };
    },
  });
}
