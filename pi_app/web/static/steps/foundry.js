import { get, post, send } from "../api.js";
import { fill, h, onChange } from "../dom.js";

const LOOK_AGAIN = 1500; // milliseconds

export const foundry = {
  title: "Foundry VTT",
  async draw(body) {
    const answer = await get("/api/codes");
    if (!answer) return;
    const { site, codes } = answer;
    const sites = h("div", { class: "rows", "aria-live": "polite" });
    const copyable = (label, ...parts) => h("div", { class: "link" }, label, h("code", {}, parts.map((part) => h("span", {}, part))));
    const decide = async (origin, allowed) => (await post("/api/origins", { origin, allowed })) && look();
    const row = (origin, asking) =>
      h(
        "div",
        { class: `banner rows ${asking ? "" : "good"}` },
        h("p", {}, asking ? "This site asks to use the table: " : "Allowed: ", h("b", {}, origin)),
        h("button", { class: asking ? "primary" : "quiet danger", onclick: () => decide(origin, asking) }, asking ? "Allow" : "Shut it out"),
      );
    const show = onChange(({ asking = [], approved = [] }) => fill(sites, asking.map((each) => row(each, true)), approved.map((each) => row(each, false))));
    const look = async () => show(await send("/api/origins"));
    fill(
      body,
      sites,
      copyable("1. In Foundry, install a module from this manifest URL.", site, "/foundry/module.json?code=", codes.viewer),
      h("small", {}, "If Foundry runs elsewhere, ", h("a", { href: "/foundry/dicewatch.zip" }, "download the module"), " and unpack it into Data/modules/dicewatch."),
      copyable("2. Switch it on, and give it the table's address", site),
      copyable("and the table's code.", codes.player),
      h("p", {}, "3. Allow Foundry's site when it appears here."),
      h("p", {}, "4. In Foundry's dice configuration, choose dicewatch for each die."),
    );
    look();
    const timer = setInterval(look, LOOK_AGAIN);
    return () => clearInterval(timer);
  },
};
