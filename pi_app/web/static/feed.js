// The table's events, and whether what we hold of them is fresh.

import { guardButtons } from "./taps.js";
import { follow, RETRY } from "./events.js";

const latest = new Map();
const listeners = new Map();
let hangUp;
let streamed = null; // the newest revision that this line has brought

/** When the revision last changed, and what it was before. */
export const change = { at: -Infinity, from: null };

/** Hear the latest event of this name, and each new one. Returns a function that stops it. */
export function onEvent(name, listener) {
  if (!listeners.has(name)) listeners.set(name, new Set());
  listeners.get(name).add(listener);
  if (latest.has(name)) listener(latest.get(name));
  return () => listeners.get(name).delete(listener);
}

export const onState = (listener) => onEvent("message", listener);

/** Hear why the page is out of date, or null when it is not. */
export const onStale = (listener) => onEvent("stale", listener);

export const state = () => latest.get("message");

export const stale = () => latest.get("stale");

export function connect() {
  hangUp?.();
  if (document.hidden) return tell("stale", "Catching up…"); // a pocketed phone frees its place
  streamed = null;
  hangUp = follow("/api/events?all", { opened: () => (streamed = null), heard: take, lost: (why) => tell("stale", why) });
}

function take(name, content) {
  if (name !== "message") return tell(name, content);
  // A move's answer may have overtaken the stream. A new line's first state is always the truth.
  if (streamed === null || content.revision >= state().revision) show(content);
  streamed = content.revision;
  if (stale() !== null) tell("stale", null);
}

/** The answer to a move has the new state, or at least its revision, often before the stream does. */
export function takeAnswer(next, revision = Infinity) {
  if (next?.revision > state().revision) show(next);
  const before = streamed;
  setTimeout(() => streamed === before && streamed < revision && connect(), RETRY); // the stream is dead
}

/** For when what the page makes of the state has changed, though the state has not. */
export const showAgain = () => tell("message", state());

function show(next) {
  if (state() && next.revision !== state().revision) Object.assign(change, { at: performance.now(), from: state().revision });
  guardButtons(() => tell("message", next), next.latest_move);
}

function tell(name, content) {
  latest.set(name, content);
  for (const listener of [...(listeners.get(name) ?? [])]) {
    try {
      listener(content);
    } catch (error) {
      setTimeout(() => { throw error; }); // one broken part must not stop the others
    }
  }
}

document.addEventListener("visibilitychange", connect);
addEventListener("online", connect);
addEventListener("offline", connect);
