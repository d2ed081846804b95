// Making what is in a box fit the box, by its --fit, which the styles multiply their sizes by.

const over = (box) => box.scrollWidth > box.clientWidth + 1;

export const tooWide = (box) => over(box) || [...box.querySelectorAll("p, h2, button")].some(over);

export const tooTall = (box) => box.scrollHeight > box.clientHeight + 1;

/** As large as fits. Only a box that is "tight" even at its smallest may break a word. */
export function fit(box, smallest = 0.6, largest = 1) {
  const spills = () => tooTall(box) || tooWide(box);
  box.classList.remove("tight");
  let size = largest;
  do box.style.setProperty("--fit", size.toFixed(2));
  while (spills() && (size -= 0.05) > smallest - 0.01);
  box.classList.toggle("tight", spills());
}
