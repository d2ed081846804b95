// Making what is in a box fit the box, by its --fit, which the styles multiply their sizes by.

const over = (box) => box.scrollWidth > box.clientWidth + 1;

export const tooWide = (box) => over(box) || [...box.querySelectorAll("p, h2, button")].some(over);

export const tooTall = (box) => box.scrollHeight > box.clientHeight + 1;

/** As large as fits. Only if nothing does is the box "tight", and may break a word. */
export function fit(box, smallest = 0.6, largest = 1) {
  const spills = () => tooTall(box) || tooWide(box);
  for (const tight of [false, true]) {
    box.classList.toggle("tight", tight);
    for (let size = largest; size > smallest - 0.01; size -= 0.05) {
      box.style.setProperty("--fit", size.toFixed(2));
      if (!spills()) return;
    }
  }
}
