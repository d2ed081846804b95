// Asking things of the table.

import { $, setText, toTop } from "./dom.js";
import { change, stale, state, takeAnswer } from "./feed.js";
import { noteSending, SAME_IDEA } from "./taps.js";

const PATIENCE = 4000; // milliseconds
const RETRY_WITHIN = 30_000;
const ANYONES = ["undo", "skip", "void", "fallen", "bump", "rematch", "read anyway"];
const ROLES = ["viewer", "player", "owner"];
const sending = new Set();
let toastTimer;
let unanswered; // what was last sent in vain, and may have counted all the same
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
  noteSending();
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
 * those two, so another phone that does the same at once repeats the id. So does trying again.
 */
export async function sendOnce(path, body) {
  const what = JSON.stringify({ path, ...body, after: null });
  const again = unanswered?.what === what && performance.now() - unanswered.at < RETRY_WITHIN;
  if (again) body = unanswered.body;
  const id = `${body.after}/${hash(JSON.stringify(body))}`;
  if (sending.has(id)) return { status: 0 };
  if (stale()) return { status: 0, error: "Not connected, so nothing was sent." };
  noteSending();
  sending.add(id);
  let [status, answer] = await ask(path, { ...body, id }, PATIENCE);
  if (!status) [status, answer] = await ask(path, { ...body, id }, PATIENCE);
  sending.delete(id);
  unanswered = !status && { what, body, at: performance.now() };
  if (status === 200) (ours = answer.revision), toTop(); // to see what came of it
  if (!status || answer.revision) takeAnswer(status === 200 ? answer : null, answer.revision);
  if (!status) answer.error = "The table did not answer. Try again: it will count only once.";
  return { ...answer, status };
}

/**
 * The revision that a tap was aimed at: the one before, if someone else has just had the same idea.
 * A game's own move is its player's, so the next player may well make the same one at once.
 */
function aimedAt(move) {
  const { revision, latest_move: latest } = state();
  const twin = ANYONES.includes(move) && move === latest && revision !== ours && performance.now() - change.at < SAME_IDEA;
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
