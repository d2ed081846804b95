// A Foundry VTT module. The table shows what Foundry wants thrown, and its calls fulfil the roll.

/**
 * @typedef {object} Call One of the table's calls, as docs/calls.md describes them.
 * @property {number} id
 * @property {number | null} retracts
 * @property {string} move
 * @property {string} player
 * @property {number[]} dice
 * @property {string[]} kinds
 * @property {number} [total] Only a whole roll has one.
 * @property {string | null} [expression]
 * @property {string | null} [label]
 */

const ID = "dicewatch";
const RETRY = 3000; // milliseconds
const MARK = /^<strong class="dicewatch">.*?<\/strong> /;
const retracted = new Map(); // by each call that retracts another: that other's id
let hangUp = () => {};
let lastCall = "";
let asked = ""; // the dice that the table has been told to wait for
let told = "";
let hearing = Promise.resolve();

Hooks.once("init", () => {
  const shared = /** @type {const} */ ({ scope: "client", config: true, type: String, default: "", onChange: connect });
  game.settings?.register(ID, "address", { ...shared, name: "The table's address", hint: "Such as http://192.168.1.20:8000" });
  game.settings?.register(ID, "code", { ...shared, name: "The table's code", hint: "It is under More, Invite, on the table's page." });
  const resolver = foundry.applications.dice.RollResolver;
  CONFIG.Dice.fulfillment.methods[ID] = { label: "dicewatch: real dice", icon: '<i class="fas fa-camera"></i>', interactive: true, resolver };
});
Hooks.once("ready", connect);
Hooks.on("renderRollResolver", (resolver) => {
  new MutationObserver(askTheTable).observe(resolver.element, { childList: true, subtree: true }); // a die exploded
  askTheTable();
});
Hooks.on("closeRollResolver", askTheTable);

/** @param {string} path */
function at(path) {
  const address = game.settings?.get(ID, "address").trim() ?? "";
  const url = new URL(path, address.includes("://") ? address : `http://${address}`);
  url.searchParams.set("code", game.settings?.get(ID, "code") ?? "");
  return url;
}

/** Each thing is said once, however often we try. @param {string} text @param {"info" | "warn"} kind */
function tell(text, kind = "warn") {
  if (text !== told) ui.notifications?.[kind](`dicewatch: ${plain(text)}`);
  told = text;
}

async function connect() {
  hangUp();
  if (!game.settings?.get(ID, "address")) return;
  let stopped = false;
  hangUp = () => (stopped = true);
  const again = () => setTimeout(() => stopped || connect(), RETRY);
  try {
    const response = await fetch(at("/api/foundry"));
    const answer = await response.json();
    if (stopped) return;
    if (!response.ok) return tell(answer.error), answer.reason === "origin" && again();
    lastCall ||= String(answer.last_call);
  } catch {
    const secure = location.protocol === "https:" ? " From an HTTPS page, give its address as 127.0.0.1 or by its .local name." : "";
    return tell(`The table is off, or the browser blocks the connection. Allow local network access for this site.${secure}`), again();
  }
  const calls = new EventSource(at(`/api/calls/events?after=${lastCall}`));
  hangUp = () => ((stopped = true), calls.close());
  calls.onopen = () => (tell("Connected to the table.", "info"), (asked = ""), askTheTable());
  calls.onerror = () => (calls.close(), again());
  calls.onmessage = ({ data, lastEventId }) => {
    lastCall = lastEventId;
    hearing = hearing.then(() => hear(JSON.parse(data))).catch(console.error);
  };
}

/** Each die that one of Foundry's open rolls still waits for. Its dialog is the only record of them. */
function wanted() {
  return [...Roll.defaultImplementation.RESOLVERS.values()].flatMap((resolver) =>
    [...(resolver.rendered ? resolver.element.querySelectorAll(`label[data-method="${ID}"]`) : [])]
      .filter((label) => /** @type {HTMLInputElement | null} */ (label.querySelector("input:enabled"))?.value === "")
      .map((label) => ({ resolver, kind: label.getAttribute("data-denomination") ?? "" })),
  );
}

async function askTheTable() {
  const kinds = wanted().map(({ kind }) => kind);
  const dice = [...new Set(kinds)].map((kind) => `${kinds.filter((each) => each === kind).length}${kind}`).join("+");
  if (dice === asked) return;
  asked = dice;
  const body = JSON.stringify({ move: dice ? `once ${dice} Foundry` : "once off" });
  const answer = await fetch(at("/api/move"), { method: "POST", body }).then((response) => response.json(), () => ({ error: "It cannot be reached." }));
  if (answer.error && dice) tell(`The table cannot ask for ${dice}. ${answer.error}`);
}

/** @param {Call} call */
async function hear(call) {
  if (call.retracts) {
    retracted.set(call.id, call.retracts);
    await mark(call.retracts, call.total === undefined ? "Undone at the table." : "Corrected at the table.");
    await mark(retracted.get(call.retracts), ""); // a correction was undone, so what it replaced stands again
  }
  if (call.total === undefined) return;
  if (call.retracts || !fulfil(call)) await postToChat(call);
}

/** False if Foundry wanted none of its dice. @param {Call} call */
function fulfil(call) {
  const dice = call.kinds.map((kind, place) => ({ kind, value: call.dice[place] ?? 0 }));
  for (const tens of dice.filter(({ kind }) => kind === "d100")) {
    const units = dice.findLastIndex(({ kind }) => kind === "d10");
    if (units < 0) return false;
    tens.value = tens.value + ((dice.splice(units, 1)[0]?.value ?? 0) % 10) || 100;
  }
  const used = dice.filter(({ kind, value }) => {
    const resolver = wanted().find((each) => each.kind === kind)?.resolver;
    if (resolver) Object.assign(resolver.roll.options, { [ID]: [...callsOf(resolver.roll.options), call.id] }); // for its chat message
    return resolver?.registerResult(ID, kind, value);
  });
  if (used.length) (asked = ""), askTheTable(); // the table has stopped waiting, and Foundry may want more
  return used.length > 0;
}

/** @param {Call} call */
function postToChat(call) {
  const dice = call.kinds.map((kind, place) => `${kind}: ${call.dice[place]}`).join(", ");
  const flavor = plain([call.player, call.expression, call.label].filter(Boolean).join(" · ") || "Real dice");
  const content = `<div class="dice-roll"><div class="dice-formula">${plain(dice)}</div><h4 class="dice-total">${Number(call.total)}</h4></div>`;
  return ChatMessage.create({ flavor, content, flags: { dicewatch: { calls: [call.id] } } });
}

/** @param {number | undefined} id @param {string} words */
async function mark(id, words) {
  const isIts = (/** @type {ChatMessage.Implementation} */ message) =>
    [...(message.getFlag(ID, "calls") ?? []), ...message.rolls.flatMap((roll) => callsOf(roll.options))].includes(id ?? 0);
  for (const message of game.messages?.filter(isIts) ?? []) {
    await message.update({ flavor: `${words && `<strong class="dicewatch">${words}</strong> `}${(message.flavor ?? "").replace(MARK, "")}` });
  }
}

/** @param {object} options @returns {number[]} */
const callsOf = (options) => (ID in options && Array.isArray(options[ID]) ? options[ID] : []);

/** With no markup. The word joiner keeps Foundry from taking [[1d6]] or @Name for a roll or a link. @param {string} text */
function plain(text) {
  return Object.assign(document.createElement("p"), { textContent: text.replace(/[[@]/g, "$&\u2060") }).innerHTML;
}
