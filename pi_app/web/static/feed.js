// The table's events, and whether what we hold of them is fresh.
// Read with fetch: EventSource shows neither heartbeats nor why it was refused.

const QUIET = 12_000; // milliseconds with no heartbeat, after which the line is taken for dead
const RETRY = 1500;
const LOST = "Not connected. This may be out of date. Trying again…";

const latest = new Map();
const listeners = new Map();
let line, timer;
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

export async function connect() {
  line?.abort();
  clearTimeout(timer);
  if (document.hidden) return tell("stale", "Catching up…"); // a pocketed phone frees its place
  streamed = null;
  const mine = (line = new AbortController());
  const watch = () => {
    clearTimeout(timer);
    timer = setTimeout(() => mine.abort("quiet"), QUIET);
  };
  let why = LOST;
  try {
    watch();
    const response = await fetch("/api/events?all", { signal: mine.signal });
    if (response.status === 401) return location.reload(); // the code has changed
    if (response.ok) await read(response.body.getReader(), watch);
    else why = (await response.json()).error;
  } catch {
    // however it ended, the remedy is the same
  }
  if (mine !== line || document.hidden) return;
  tell("stale", why);
  clearTimeout(timer);
  timer = setTimeout(connect, RETRY);
}

async function read(reader, heard) {
  const decoder = new TextDecoder();
  let rest = "";
  for (let part; !(part = await reader.read()).done; ) {
    heard();
    const blocks = (rest + decoder.decode(part.value, { stream: true })).split("\n\n");
    rest = blocks.pop();
    blocks.forEach(take);
  }
}

function take(block) {
  const field = (name) => block.match(new RegExp(`^${name}: (.*)`, "m"))?.[1];
  if (!field("data")) return;
  const content = JSON.parse(field("data"));
  if (field("event")) return tell(field("event"), content);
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
  tell("message", next);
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
