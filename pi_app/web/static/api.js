// Talking to the table.

import { $, setText } from "./dom.js";

const PATIENCE = 5000; // milliseconds
const sending = new Set();
let toastTimer;

export function toast(text) {
  // An open dialog covers the rest of the page.
  (document.querySelector("dialog[open]") ?? document.body).append($("toast"));
  setText($("toast"), text);
  clearTimeout(toastTimer);
  if (text) toastTimer = setTimeout(() => toast(""), 6000);
}

/** Resolves to the status and the body; status 0 means that the table could not be reached. */
export async function send(path, body) {
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout?.(PATIENCE),
    });
    return { status: response.status, ...(await response.json()) };
  } catch {
    return { status: 0, error: "The table cannot be reached. Is dicewatch running?" };
  }
}

/** Resolves to whether it was accepted. A refusal is shown to the player. */
export async function post(path, body = {}) {
  const answer = await send(path, body);
  toast(answer.error);
  return !answer.error;
}

export async function sendMove(move, question) {
  if (sending.has(move)) return { status: 0, error: "" }; // a double tap
  sending.add(move);
  const body = { move, question, id: crypto.getRandomValues(new Uint32Array(3)).join("-") };
  let answer = await send("/api/move", body);
  if (!answer.status) answer = await send("/api/move", body); // the id makes it count once
  sending.delete(move);
  return answer;
}

export async function play(move, question) {
  const answer = await sendMove(move, question);
  toast(answer.error);
  return answer.status === 200;
}

/** Hear the state and the pins. The stream is let go while the page is hidden. */
export function listen(onState, onPins) {
  let stream, retry;
  function connect() {
    clearTimeout(retry);
    stream?.close();
    if (document.hidden) return;
    stream = new EventSource("/api/events?pins");
    stream.onopen = () => ($("offline").hidden = true);
    stream.onmessage = (event) => onState(JSON.parse(event.data));
    stream.addEventListener("pins", (event) => onPins(JSON.parse(event.data)));
    stream.onerror = () => {
      $("offline").hidden = false;
      retry = setTimeout(connect, 1500);
    };
  }
  document.addEventListener("visibilitychange", connect);
  connect();
}
