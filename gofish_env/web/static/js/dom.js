// Building elements. Strings always become text nodes, so a name is never read as HTML.

const SVG = "http://www.w3.org/2000/svg";
const TOAST_SECONDS = 6;
let toastTimer;

/** h("button.big", { onclick, disabled: true }, "Deal"). What is null or false is left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.classList.add(...classes);
  element.append(...flattened(children));
  return element;
}

/** A picture from art.svg. */
export function art(name, className = "icon") {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", className);
  svg.setAttribute("aria-hidden", "true");
  svg
    .appendChild(document.createElementNS(SVG, "use"))
    .setAttribute("href", `/static/art.svg#${name}`);
  return svg;
}

/**
 * Give `parent` these children. One that looks as it did is kept, with its handlers and whatever
 * is being typed or tapped in it. Focus returns to the element with the same `data-key`.
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const wanted = flattened(children).map((child) =>
    child instanceof Node ? child : new Text(child),
  );
  const kept = wanted.map((child, place) => {
    const old = parent.childNodes[place];
    return old?.isEqualNode(child) && !child.isConnected ? old : child;
  });
  for (const old of [...parent.childNodes]) if (!kept.includes(old)) old.remove();
  kept.forEach((child, place) => {
    if (parent.childNodes[place] !== child)
      parent.insertBefore(child, parent.childNodes[place] ?? null);
  });
  if (focused) parent.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  return parent;
}

export function toast(text) {
  const element = document.getElementById("toast");
  (document.querySelector("dialog[open]") ?? document.body).append(element); // A dialog covers all else.
  element.textContent = text[0].toUpperCase() + text.slice(1);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 1000 * TOAST_SECONDS);
}

export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}

function flattened(children) {
  return children.flat(Infinity).filter(isGiven);
}
