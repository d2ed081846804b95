import { get, post, toast } from "../api.js";
import { toggle } from "../controls.js";
import { fill, h } from "../dom.js";

export const discord = {
  title: "Post to Discord",
  async draw(body) {
    const url = h("input", { "aria-label": "The webhook's URL", placeholder: "Paste the URL", inputmode: "url", autocomplete: "off", required: true });
    const change = async (wanted) => show(await post("/api/discord", wanted));
    const save = () => change({ url: url.value });

    async function test() {
      const sent = await post("/api/discord/test");
      if (sent) toast("Sent. Look for it in the channel.");
      show(sent ?? (await get("/api/discord")));
    }

    function show(now) {
      if (!now) return false;
      url.value = ""; // it is a secret
      fill(
        body,
        now.problem && h("p", { class: "banner bad" }, now.problem),
        now.connected
          ? [
              !now.problem && h("p", { class: "banner good" }, "Each free roll and each game's result is posted, with a picture of the dice alone."),
              h("div", { class: "entries" }, toggle("Post every move of a game", "Otherwise only its result is posted.", now.every_move, (on) => change({ every_move: on }))),
              h("button", { onclick: test }, "Send a test message"),
              !now.from_settings && h("button", { class: "quiet danger", onclick: () => change({ url: null }) }, "Disconnect"),
            ]
          : [
              h("p", {}, "In Discord, edit the channel. Under Integrations, make a webhook, and tap Copy Webhook URL."),
              h("form", { class: "inline", onsubmit: (event) => (event.preventDefault(), save()) }, url, h("button", {}, "Connect")),
              h("small", {}, "Only what is played from now on is posted."),
            ],
      );
      return true;
    }

    show(await get("/api/discord"));
    return { save, unsaved: () => Boolean(url.value.trim()) };
  },
};
