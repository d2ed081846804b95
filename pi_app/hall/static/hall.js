// The hall's screen: keeps the latest of each event, and redraws only what changed.

import { $, fill, h, onChange, patch, setText } from "/shared/dom.js";
import { follow } from "/shared/events.js";
import { need, result, standingsTable, tableCard, why } from "./cards.js";
import { post, wireControls } from "./organiser.js";

const FRAME = 40; // milliseconds between drawings: a TV's browser is slow, and a busy hall never rests
const TURN_PAGE = 10_000; // milliseconds for which a TV shows each screenful
const HANDS_OFF = 60_000; // milliseconds since the last touch, before pages turn by themselves
const isOwner = document.body.dataset.role === "owner";
const byName = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" }).compare;
const needyFirst = (a, b) => !a.needs.length - !b.needs.length || byName(a.name, b.name) || byName(a.id, b.id);

const tables = new Map();
const cards = new Map();
const changed = new Set();
let status, lostBecause, order, waiting;
let drawnAt = 0;
let leading = [];

follow("/api/events?all", {
  opened() {
    for (const id of tables.keys()) changed.add(id);
    tables.clear();
    lostBecause = null;
  },
  heard(name, content) {
    if (name === "results") return drawResults(content);
    if (name === "hall") status = content;
    else {
      const id = name.replace("table-", "");
      if (content) tables.set(id, content);
      else tables.delete(id);
      changed.add(id);
    }
    drawSoon();
  },
  lost(reason) {
    lostBecause = reason;
    drawSoon();
  },
});

function drawSoon() {
  waiting ??= setTimeout(() => requestAnimationFrame(draw), drawnAt + FRAME - performance.now());
}

function draw() {
  waiting = null;
  drawnAt = performance.now();
  let reorder = false;
  for (const id of changed) reorder = drawCard(id) || reorder;
  changed.clear();
  if (reorder || !order) {
    order = [...tables.values()].sort(needyFirst).map((table) => table.id);
    fill($("tables"), order.map((id) => cards.get(id)));
  }
  const all = order.map((id) => tables.get(id));
  // With the broker away every table looks offline, and the one true fault would be buried.
  const needy = status?.connected ? all.filter((table) => table.needs.length) : [];
  drawNeeds(needy.map((table) => [table.id, table.name, why(table), table.online]));
  const dropped = status?.dropped ? ` · Bad messages dropped: ${status.dropped}` : "";
  setText($("count"), `${all.filter((table) => table.online).length} of ${all.length} online${dropped}`);
  setText($("trouble"), lostBecause ?? status?.problem);
  if (isOwner) $("hush").ariaPressed = String(Boolean(status?.silent));
  $("empty").hidden = all.length > 0;
  document.body.classList.toggle("lost", Boolean(lostBecause));
}

/** True if the card's place among the others may have changed. */
function drawCard(id) {
  const table = tables.get(id);
  if (!table) return cards.delete(id);
  if (!cards.has(id)) cards.set(id, h("article", {}));
  const card = patch(cards.get(id), tableCard(table), isOwner && hushButton(table));
  const className = `card ${!table.online ? "offline" : table.needs.length ? "needy" : ""}`;
  const moved = card.dataset.name !== table.name || card.className !== className;
  card.className = className;
  Object.assign(card.dataset, { name: table.name, revision: table.state?.revision });
  return moved;
}

function hushButton({ id, name, silenced }) {
  const label = silenced ? "Allow sound" : "Silence";
  const onclick = ({ detail }) => detail < 2 && post("/api/silent", { silent: !silenced, table: id });
  return h("button", { class: "quiet", "aria-label": `${label} at ${name}`, onclick }, label);
}

const drawNeeds = onChange((needy) => {
  $("needs").hidden = !needy.length;
  const remover = (id) => () => post(`/api/tables/${id}/remove`);
  fill($("needs"), needy.map(([id, name, reason, online]) => need(name, reason, isOwner && !online && remover(id))));
});

const drawResults = onChange(({ standings, results }) => {
  fill($("standings"), standingsTable(standings));
  fill($("results"), results.map(result));
  leading = standings;
  if (isOwner) $("edit-names").hidden = $("clear").hidden = !results.length;
});

if (isOwner) wireControls(() => leading);

// The code has become a cookie, and must not stay where the whole room can read it.
history.replaceState(null, "", location.pathname);

// Nobody can scroll a TV, so whatever does not fit takes its turn.
let touched = -Infinity;
for (const kind of ["pointerdown", "wheel", "keydown"]) addEventListener(kind, () => (touched = performance.now()), { passive: true });
setInterval(() => {
  if (performance.now() - touched < HANDS_OFF) return;
  for (const box of [$("floor"), $("needs"), $("standings")]) {
    const atEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
    box.scrollTo({ top: atEnd ? 0 : box.scrollTop + box.clientHeight * 0.8 });
  }
}, TURN_PAGE);
