// The page that makes a phone the table's camera: it opens the camera, and keeps it open and steady.

import { sendFrames } from "./camera-frames.js";

const WANTED = { facingMode: "environment", width: { ideal: 1280 }, height: { ideal: 960 }, frameRate: { ideal: 30 } };
const SETTLE = 3000; // milliseconds in which the picture stays still, before focus and exposure are held
const RETRY = 2000;
const HELD = { focusMode: "focusDistance", exposureMode: "exposureTime", whiteBalanceMode: "colorTemperature" };
const FAULTS = {
  NotAllowedError: "The camera is not allowed. Allow it in the browser's settings for this site.",
  NotFoundError: "This device has no camera.",
  NotReadableError: "Another app is using the camera. Close it.",
};

const [video, status] = [document.querySelector("video"), document.getElementById("status")];
let track, opening, holding, held;

function say(text, mood) {
  if (status.textContent !== text) status.textContent = text;
  status.className = `banner ${mood}`;
}

/** Safe to call at any time. A phone takes its camera and its wake lock from a hidden page. */
async function open() {
  if (document.hidden || opening) return;
  if (!navigator.mediaDevices) return say("A browser lends its camera only over HTTPS. Scan the QR code under Set-up, Choose the camera.", "bad");
  if (track?.readyState === "live") return video.paused && video.play().catch(() => {});
  opening = true;
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: WANTED });
    [track] = video.srcObject.getVideoTracks();
    held = false;
    stayAwake();
  } catch (error) {
    say(FAULTS[error.name] ?? `The camera cannot be opened: ${error.message}`, "bad");
  }
  opening = false;
}

const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});

/** Hands would otherwise shift the focus and the exposure. Many browsers offer neither. */
function setModes(mode) {
  const [can, now] = [track.getCapabilities?.() ?? {}, track.getSettings()];
  const advanced = Object.entries(HELD)
    .filter(([name, value]) => can[name]?.includes(mode) && (mode !== "manual" || now[value]))
    .map(([name, value]) => (mode === "manual" ? { [name]: mode, [value]: now[value] } : { [name]: mode }));
  if (advanced.length) track.applyConstraints({ advanced }).catch(() => {});
  held = mode === "manual";
}

function holdOnceStill() {
  clearTimeout(holding);
  if (!held) holding = setTimeout(() => setModes("manual"), SETTLE);
}

function focusAgain() {
  if (track) setModes("continuous");
  holdOnceStill();
}

sendFrames(video, {
  moved: holdOnceStill,
  answered({ status, error, advice, silent }) {
    if (status === 401) return say("This phone is no longer invited. Ask the table's owner for a new QR code.", "bad");
    if (error) return say(error, "bad");
    document.documentElement.dataset.theme = silent ? "dim" : "dark";
    say(advice ?? "The table sees this picture. Keep the whole tray in it.", advice ? "" : "good");
  },
});

history.replaceState(null, "", "/camera"); // the invitation is used up
document.getElementById("again").onclick = focusAgain;
video.addEventListener("resize", focusAgain); // it was turned
document.addEventListener("visibilitychange", () => (open(), stayAwake()));
setInterval(open, RETRY);
open();
