// The camera's picture, live, for as many places on the page as are in view.

import { h } from "./dom.js";
import { stale } from "./feed.js";

const FRAME_GAP = 120; // milliseconds
const inView = new Set();
let shown = {}; // the newest picture's address and tag
let timer = null;

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    inView[isIntersecting ? "add" : "delete"](target);
    if (!target.isConnected) watcher.unobserve(target);
  }
  timer ??= setTimeout(refresh);
});

export function livePicture() {
  const view = h("div", { class: "live waiting" }, h("img", { alt: "The tray, live, with each die marked" }));
  watcher.observe(view);
  return view;
}

/** Where a pointer is in a live picture, as fractions of its width and height. */
export function fractionAt(view, { clientX, clientY }) {
  const { left, top, width, height } = view.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map(within);
}

export const within = (part) => Math.min(1, Math.max(0, Number(part.toFixed(4))));

/** Ask for one picture at a time, so that a slow phone or a slow Pi only lowers the frame rate. */
async function refresh() {
  let gap = 1000;
  try {
    if (!stale() && inView.size && (await fetchNewest())) gap = FRAME_GAP;
  } catch {
    // the page says that it is not connected
  }
  timer = inView.size ? setTimeout(refresh, gap) : null;
}

async function fetchNewest() {
  const headers = shown.tag ? { "If-None-Match": shown.tag } : {};
  const response = await fetch("/api/picture.jpg", { headers, signal: AbortSignal.timeout?.(5000) });
  const old = shown.address;
  if (response.status === 200) {
    shown = { address: URL.createObjectURL(await response.blob()), tag: response.headers.get("ETag") };
  } else if (response.status !== 304) return false;
  await Promise.allSettled([...inView].map(show));
  if (old !== shown.address) URL.revokeObjectURL(old);
  return true;
}

async function show(view) {
  const picture = view.querySelector("img");
  if (picture.src === shown.address) return;
  picture.src = shown.address;
  await picture.decode();
  view.style.setProperty("--shape", picture.naturalWidth / picture.naturalHeight);
  view.classList.remove("waiting");
}
