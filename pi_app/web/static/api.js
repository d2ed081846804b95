// Asking things of the table.

import { $, setText } from "./dom.js";
import { connect, stale, stateId } from "./feed.js";

const PATIENCE = 4000; // milliseconds
const DOUBLE_TAP = 350;
const ROLES = ["viewer", "player", "owner"];
const sending = new Set();
let made = { on: "", count: 0 }; // our moves that the stream has yet to show
let lastTap, sentByTap, toastTimer;

export const may = (role) => ROLES.indexOf(document.body.dataset.role) >= ROLES.indexOf(role);

export function toast(text) {
  // An open dialog covers the rest of the page.
  ([...document.querySelectorAll("dialog[open]")].pop() ?? document.body).append($("toast"));
  setText($("toast"), text);
  clearTimeout(toastTimer);
  if (text) toastTimer = setTimeout(() => toast(""), 6000);
}

/** Resolves to the status and the body; status 0 means that the table could not be reached. */
export async function send(path, body, patience = 15_000) {
  const request = body && {
    method: "POST",
    body: body instanceof URLSearchParams ? body : new Blob([JSON.stringify(body)], { type: "application/json" }),
  };
  try {
    const response = await fetch(path, { ...request, signal: AbortSignal.timeout?.(patience) });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { status: 0, error: "The table cannot be reached." };
  }
}

/** Resolves to the answer, or to null after showing the player why not. */
export async function post(path, body = {}) {
  sentByTap = lastTap;
  const answer = await send(path, body);
  toast(answer.error);
  return answer.status === 200 ? answer : null;
}

export async function get(path) {
  const answer = await send(path);
  if (answer.status === 200) return answer;
  toast(answer.error);
  return null;
}

/**
 * Send something that must count once. Its id comes from the state that it was made on, so a
 * retry repeats the id, and so does another phone that makes the same move at the same moment.
 */
export async function sendOnce(path, body) {
  const what = JSON.stringify(body);
  if (sending.has(what)) return { status: 0 };
  if (stale()) return { status: 0, error: "Not connected, so nothing was sent." };
  if (made.on !== stateId) made = { on: stateId, count: 0 };
  const before = made;
  const numbered = { ...body, id: `${before.on}/${before.count}/${hash(what)}` };
  sentByTap = lastTap;
  sending.add(what);
  let answer = await send(path, numbered, PATIENCE);
  if (!answer.status) answer = await send(path, numbered, PATIENCE);
  sending.delete(what);
  if (answer.status === 200) before.count++;
  // If the stream does not show what came of it, the stream is dead.
  if (answer.status < 400) setTimeout(() => stateId === before.on && connect(), 1500);
  return answer;
}

export const sendMove = (move, question) => sendOnce("/api/move", { move, question });

export async function play(move, question) {
  const answer = await sendMove(move, question);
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
