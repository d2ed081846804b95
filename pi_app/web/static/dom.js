// Elements are built from nodes and text, never from markup, so a name is only ever text.

export const $ = (id) => document.getElementById(id);

export const h = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children. Lists are flattened, and false, null and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

/** Set an element's text, and hide the element if there is none. */
export function setText(element, text) {
  element.hidden = !text;
  if (element.textContent !== (text || "")) element.textContent = text || "";
}

/** Wrap `draw` so that it runs only when its argument changes: redrawing loses focus and taps. */
export function onChange(draw) {
  let drawn;
  return (content) => {
    const key = JSON.stringify(content);
    if (key !== drawn) draw(content);
    drawn = key;
  };
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}
