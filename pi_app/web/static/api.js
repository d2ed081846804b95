// Asking things of the table.

import { $, setText, toTop } from "./dom.js";
import { change, stale, state, takeAnswer } from "./feed.js";

const PATIENCE = 4000; // milliseconds
const DOUBLE_TAP = 350;
const SAME_IDEA = 1200; // within which two people who make one move mean one move
const ROLES = ["viewer", "player", "owner"];
const sending = new Set();
let lastTap, sentByTap, toastTimer;
let ours; // the revision that this phone's last move made

export const may = (role) => ROLES.indexOf(document.body.dataset.role) >= ROLES.indexOf(role);

export function toast(text) {
  // An open dialog covers the rest of the page.
  ([...document.querySelectorAll("dialog[open]")].pop() ?? document.body).append($("toast"));
  setText($("toast"), text);
  clearTimeout(toastTimer);
  if (text) toastTimer = setTimeout(() => toast(""), 6000);
}

async function ask(path, body, patience = 15_000) {
  const request = body && {
    method: "POST",
    body: body instanceof URLSearchParams ? body : new Blob([JSON.stringify(body)], { type: "application/json" }),
  };
  try {
    const response = await fetch(path, { ...request, signal: AbortSignal.timeout?.(patience) });
    return [response.status, await response.json()];
  } catch {
    return [0, { error: "The table cannot be reached." }];
  }
}

/** Resolves to the status and the body; status 0 means that the table could not be reached. */
export async function send(path, body, patience) {
  const [status, answer] = await ask(path, body, patience);
  return { ...answer, status };
}

/** Resolves to the answer, or to null after showing the player why not. */
export async function post(path, body = {}) {
  sentByTap = lastTap;
  const [status, answer] = await ask(path, body);
  toast(answer.error);
  return status === 200 ? answer : null;
}

export async function get(path) {
  const [status, answer] = await ask(path);
  if (status === 200) return answer;
  toast(answer.error);
  return null;
}

/**
 * Send something that must count once, and only on the revision `body.after`. Its id comes from
 * those two, so a retry repeats the id, and so does another phone that does the same at once.
 */
export async function sendOnce(path, body) {
  const id = `${body.after}/${hash(JSON.stringify(body))}`;
  if (sending.has(id)) return { status: 0 };
  if (stale()) return { status: 0, error: "Not connected, so nothing was sent." };
  sentByTap = lastTap;
  sending.add(id);
  let [status, answer] = await ask(path, { ...body, id }, PATIENCE);
  if (!status) [status, answer] = await ask(path, { ...body, id }, PATIENCE);
  sending.delete(id);
  if (status === 200) (ours = answer.revision), toTop(); // to see what came of it
  if (!status || answer.revision) takeAnswer(status === 200 ? answer : null, answer.revision);
  if (!status) answer.error = "The table did not answer. Try again: it will count only once.";
  return { ...answer, status };
}

/** The revision that a tap was aimed at: the one before, if someone else has just made this move. */
function aimedAt(move) {
  const { revision, latest_move: latest } = state();
  const twin = move === latest && revision !== ours && performance.now() - change.at < SAME_IDEA;
  return twin ? change.from : revision;
}

/** `question` is the id of what the move answers. A sheet gives the revision that it shows as `after`. */
export const sendMove = (move, { question, after = aimedAt(move) } = {}) => sendOnce("/api/move", { move, question, after });

export async function play(move, about) {
  const answer = await sendMove(move, about);
  toast(answer.error);
  return answer.status === 200;
}

const hash = (text) => [...text].reduce((sum, each) => Math.imul(sum ^ each.codePointAt(0), 16777619), 1) >>> 0;

// The table answers faster than a thumb bounces, so by the second tap of a double tap
// there may be a new button in the same place. That tap is dropped.
function dropDoubleTap(tap) {
  const first = sentByTap;
  const near = first && Math.hypot(tap.clientX - first.clientX, tap.clientY - first.clientY) < 24;
  if (near && tap.isTrusted && tap.timeStamp - first.timeStamp < DOUBLE_TAP) {
    tap.preventDefault();
    tap.stopPropagation();
  } else if (tap.isTrusted) lastTap = tap;
}
addEventListener("click", dropDoubleTap, true);
addEventListener("keydown", () => (lastTap = sentByTap = null), true);
