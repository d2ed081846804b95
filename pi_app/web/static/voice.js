// Calls for the ear: always through the live region, and aloud if this phone is asked to.

import { toast } from "./api.js";
import { PAUSED, promptOf } from "./call.js";
import { numeral } from "./dice.js";
import { $, fill, icon, onChange } from "./dom.js";
import { onStale, onState, stale, state } from "./feed.js";
import { latestCall } from "./games.js";
import { prefer, preference } from "./preferences.js";
import { tellScreenReader } from "./spoken.js";

const speech = window.speechSynthesis;
const SILENT = "The table is in silent mode, so nothing sounds. Its switch is under More.";
const MOST_READ_OUT = 10; // dice. The call of a larger throw gives their counts
const SAYS_ITS_DICE = ["yatzy"];
let heard; // the parts of the last state, so that only what is new is said

/** A stale page cannot know whether silent mode has come on since. */
const maySpeak = () => preference("speak", false) && state() && !state().silent && !stale();

function announce(words) {
  if (!words) return;
  tellScreenReader(words);
  speech?.cancel();
  if (!speech || !maySpeak()) return;
  const utterance = new SpeechSynthesisUtterance(words);
  utterance.lang = "en";
  speech.speak(utterance);
}

export function sayCall() {
  announce(Object.values(partsOf(state())).map(({ words }) => words).filter(Boolean).join(" "));
}

export function sayScores() {
  const { players, scores } = state();
  announce(players.map((name) => `${name} ${scores[name]}.`).join(" ") || "No game is on.");
}

function partsOf(now) {
  const { say, dice, kinds, moves } = latestCall(now);
  const { question, camera, offer } = now;
  const faces = dice?.length > 1 && dice.length <= MOST_READ_OUT && !SAYS_ITS_DICE.includes(now.game) ? `${dice.map((value, place) => numeral(value, kinds?.[place])).join(", ")}. ` : "";
  const guess = question?.guess && question.guess !== "discard" ? ` The best guess is ${question.guess}.` : "";
  const call = `${faces}${say} ${question ? "" : now.paused ? PAUSED : promptOf(now)}`.trim();
  return {
    announcement: { key: now.announcement, words: now.announcement },
    notice: { key: now.notice, words: now.notice },
    call: { key: [now.game, moves, faces, say, now.paused].join(), words: call },
    question: { key: question?.id, words: question && `Please check. ${question.text}${guess}` },
    offer: { key: offer?.id, words: offer && `In the tray, but not counted: ${offer.dice.map((value) => value ?? "unread").join(", ")}.` },
    void: { key: now.void?.id, words: now.void?.text !== now.notice && now.void?.text },
    camera: { key: camera?.problem, words: camera?.problem },
  };
}

const showSwitch = () => drawSwitch({ wanted: preference("speak", false), silent: Boolean(state()?.silent) });

const drawSwitch = onChange(({ wanted, silent }) => {
  $("speak").setAttribute("aria-pressed", String(wanted && !silent));
  $("speak").setAttribute("aria-label", silent ? "Silent mode is on" : "Speak the calls");
  fill($("speak"), icon(wanted && !silent ? "speak" : "mute"), silent && "Silent");
});

function setSpeaking(on) {
  if (state()?.silent) return toast(state().silent_because ?? SILENT);
  if (!speech) return toast("This browser cannot speak.");
  prefer("speak", on);
  showSwitch();
  announce(on ? "Calls will be spoken." : "Speech is off."); // iPhones speak only after a tap
}

onState((now) => {
  if (now.silent) speech?.cancel();
  showSwitch();
  const parts = partsOf(now);
  const news = Object.entries(parts).filter(([name, { key }]) => heard && key !== heard[name].key);
  const unsaid = news.map(([, { words }]) => words).filter(Boolean);
  // A question that is dropped leaves the call as it was, but the players must hear that it has gone.
  if (heard?.question.key && !unsaid.length && !now.question) unsaid.push(promptOf(now));
  heard = parts;
  announce(unsaid.join(" "));
});
onStale((why) => why && speech?.cancel());
$("speak").onclick = () => setSpeaking(!preference("speak", false));
showSwitch();
