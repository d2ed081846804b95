// Elements are built from nodes and text, never from markup, so a name is only ever text.

export const $ = (id) => document.getElementById(id);

export const h = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#icon-${name}` }));

/** Replace an element's children. Lists are flattened, and false, null and "" are left out. */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const held = focused !== element && element.contains(focused);
  element.replaceChildren(...present(children));
  if (held) refocus(element, focused);
  return element;
}

/** As `fill`, but children that have not changed stay, with any finger or typing that is on them. */
export function patch(element, ...children) {
  const [old, next] = [[...element.childNodes], present(children)];
  if (old.length !== next.length || next.some((child) => !child.nodeType)) return fill(element, next);
  const focused = document.activeElement;
  const held = element.contains(focused);
  old.forEach((child, place) => same(child, next[place]) || child.replaceWith(next[place]));
  if (held && !focused.isConnected) refocus(element, focused);
  return element;
}

// A button that is deaf for a moment must stay so.
function same(old, next) {
  if (!old.querySelector?.(".deaf") && !old.matches?.(".deaf")) return old.isEqualNode(next);
  const plain = old.cloneNode(true);
  for (const each of [plain, ...plain.querySelectorAll(".deaf")]) each.classList.remove("deaf"), each.className || each.removeAttribute("class");
  return plain.isEqualNode(next);
}

const present = (children) => children.flat(4).filter((child) => child || child === 0);

/** Bring the call back into view, whichever box scrolls at this size. */
export const toTop = () => document.querySelectorAll("main, .column").forEach((box) => box.scrollTo(0, 0));

/** Set an element's text, and hide the element if there is none. */
export function setText(element, text) {
  element.hidden = !text;
  if (element.textContent !== (text || "")) element.textContent = text || "";
}

/** Wrap `draw` so that it runs only when its argument changes: redrawing loses taps. */
export function onChange(draw) {
  let drawn;
  return (content) => {
    const key = JSON.stringify(content);
    if (key !== drawn) draw(content);
    drawn = key;
  };
}

const nameOf = (control) =>
  control.tagName + (control.id || control.name || control.getAttribute("aria-label") || control.textContent);

/** A redraw must not take away the keyboard's place, or what was being typed. */
function refocus(element, old) {
  const twin = [...element.querySelectorAll(old.tagName)].find((each) => nameOf(each) === nameOf(old));
  if (twin?.type === "text" && twin !== old && old.value !== old.defaultValue) twin.value = old.value;
  if (!twin || twin.disabled) element.tabIndex = -1;
  (twin && !twin.disabled ? twin : element).focus({ preventScroll: true });
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}
