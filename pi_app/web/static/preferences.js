// What each phone keeps for itself. Storage may be switched off, and then it lasts for the visit.

const KEY = "dicewatch-1";
let kept = {};
try {
  kept = { ...JSON.parse(localStorage.getItem(KEY)) };
} catch {}

export const preference = (name, otherwise) => kept[name] ?? otherwise;

export function prefer(name, value) {
  kept[name] = value;
  try {
    localStorage.setItem(KEY, JSON.stringify(kept));
  } catch {}
}
