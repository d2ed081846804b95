// What is wrong with the page's layout, as a list of sentences. For tests/browser.py.
async ({ parts, smallest }) => {
  dispatchEvent(new Event("resize")); // the real one comes only with the next frame
  await new Promise(requestAnimationFrame);
  for (const waiting of document.querySelectorAll(".deaf")) waiting.classList.remove("deaf");
  const faults = [];
  const root = [...document.querySelectorAll("dialog[open]")].pop() ?? document.body;
  const shown = (element) => element.checkVisibility() && !element.closest(".sr, #toast");
  const called = (element) => `<${element.localName} ${element.id || element.className}> ${element.textContent.trim().slice(0, 30)}`;

  // Key parts are whole on the screen, with nothing over them and nothing cut off.
  for (const element of root.querySelectorAll(parts)) {
    const { left, top, width, height } = element.getBoundingClientRect();
    if (!shown(element) || !width) continue;
    const spots = [[left + width / 2, top + 2], [left + width / 2, top + height - 2], [left + 2, top + height / 2], [left + width - 2, top + height / 2]];
    if (!spots.every((spot) => element.contains(document.elementFromPoint(...spot)))) faults.push(`hidden: ${called(element)}`);
    if (element.localName === "button" && height < 43) faults.push(`too small to tap: ${called(element)}`);
  }

  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    const element = text.parentElement;
    if (!text.data.trim() || element.closest("svg, option") || !shown(element)) continue;
    const size = parseFloat(getComputedStyle(element).fontSize) * (element.currentCSSZoom ?? 1);
    if (size < smallest) faults.push(`${size.toFixed(1)} px: ${called(element)}`);
    const boxes = [];
    for (let up = element; up && !/auto|scroll/.test(getComputedStyle(up).overflowX); up = up.parentElement) {
      if (up.clientWidth) boxes.push(up.getBoundingClientRect());
      if (getComputedStyle(up).position === "fixed") break;
    }
    for (const { 0: word, index } of text.data.matchAll(/[^\s\-/]+/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const pieces = [...range.getClientRects()];
      if (pieces.some(({ top }) => top > pieces[0].top + 4)) faults.push(`broken: ${word} in ${called(element)}`);
      else if (pieces.some(({ left, right }) => boxes.some((box) => left < box.left - 1.5 || right > box.right + 1.5))) faults.push(`spills: ${word} in ${called(element)}`);
    }
  }

  for (const box of [document.documentElement, ...document.querySelectorAll("main, .column, .sheet-body")]) {
    if (box.scrollWidth > box.clientWidth) faults.push(`scrolls sideways: ${called(box)}`);
  }
  return faults;
}
