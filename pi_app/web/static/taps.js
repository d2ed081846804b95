// A tap belongs to the button that the player saw. The table answers faster than a thumb bounces,
// so a button that has just taken another's place is deaf for a moment.

const DOUBLE_TAP = 350; // milliseconds
const SLOW_DOUBLE_TAP = 600;
const REACTION = 500; // a finger that lands sooner set off before the page changed
const HANDED_ON = 200; // the same button, for the next player, who may be waiting for it
export const SAME_IDEA = 1200; // within which two people who make one move mean one move
const NEAR = 24; // pixels
let lastTap, sentByTap;

/** The last tap has asked something of the table. */
export const noteSending = () => (sentByTap = lastTap);

/** Draw a new state with `redraw`. `latest` is the move that made it. */
export function guardButtons(redraw, latest) {
  const before = buttonsInView();
  redraw();
  for (const { button, box, meaning, move } of buttonsInView()) {
    const old = before.find((each) => holds(each.box, box) || holds(box, each.box));
    if (!old || before.some((each) => each.meaning === meaning && holds(each.box, box))) continue;
    deafen(button, move && move === old.move ? HANDED_ON : old.move && old.move === latest ? SAME_IDEA : REACTION);
  }
}

// `data-about` tells apart buttons that look alike, such as the faces of two questions.
const meaningOf = (button) =>
  [button.dataset.move, button.ariaLabel ?? button.textContent, button.ariaChecked, button.closest("[data-about]")?.dataset.about].join("\n");

function buttonsInView() {
  const top = [...document.querySelectorAll("dialog[open]")].pop() ?? document.body;
  const seen = [...top.querySelectorAll("button:enabled")].map((button) => ({ button, box: button.getBoundingClientRect() }));
  const inView = seen.filter(({ box }) => box.width && box.bottom > 0 && box.top < innerHeight);
  return inView.map((each) => ({ ...each, meaning: meaningOf(each.button), move: each.button.dataset.move }));
}

/** Whether the middle of `other` lies in `box`. */
function holds(box, { x, y, width, height }) {
  const [across, down] = [x + width / 2, y + height / 2];
  return across >= box.left && across <= box.right && down >= box.top && down <= box.bottom;
}

function deafen(button, milliseconds) {
  const until = performance.now() + milliseconds;
  if (button.deafUntil > until) return;
  button.deafUntil = until;
  button.classList.add("deaf");
  clearTimeout(button.hearsAgain);
  button.hearsAgain = setTimeout(() => button.classList.remove("deaf"), milliseconds);
}

/** Whatever comes to lie under this finger, such as a sheet's next step, must not take its bounce. */
function watchSpot(tap, tapped) {
  const [meaning, until] = [meaningOf(tapped), performance.now() + SLOW_DOUBLE_TAP];
  (function look() {
    const [button, left] = [document.elementFromPoint(tap.clientX, tap.clientY)?.closest("button"), until - performance.now()];
    if (left <= 0 || lastTap !== tap) return;
    if (button && meaningOf(button) !== meaning) deafen(button, left);
    requestAnimationFrame(look);
  })();
}

function onTap(tap) {
  if (!tap.isTrusted || !tap.detail) return; // from a script or the keyboard
  const tapped = tap.target.closest("button");
  const follows = (first) => first && Math.hypot(tap.clientX - first.clientX, tap.clientY - first.clientY) < NEAR && tap.timeStamp - first.timeStamp < DOUBLE_TAP;
  if (follows(sentByTap) || (follows(lastTap) && tap.target.matches("dialog"))) { // a backdrop closes its sheet
    tap.preventDefault();
    tap.stopPropagation();
  } else {
    lastTap = tap;
    if (tapped) setTimeout(watchSpot, 0, tap, tapped);
  }
}

addEventListener("click", onTap, true);
addEventListener("keydown", () => (lastTap = sentByTap = null), true);
