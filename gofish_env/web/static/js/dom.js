// Building elements. Strings always become text nodes, so a name is never read as HTML.

const SVG = "http://www.w3.org/2000/svg";
const TOAST_SECONDS = 6;
const HANDLERS = ["onclick", "onchange", "oninput", "onsubmit"];
let toastTimer;

/**
 * h("button.big", { onclick, disabled: true }, "Deal"), or with no attributes, h("b", "Deal").
 * What is null or false is left out.
 */
export function h(selector, ...children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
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
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#${name}`);
  return svg;
}

/**
 * Give `parent` these children. An element with the same tag, class and `data-key` as an old one
 * only updates that, so what is focused, half typed or open stays so.
 */
export function fill(parent, ...children) {
  const spare = [...parent.childNodes];
  const kept = flattened(children).map((child) => {
    const fresh = child instanceof Node ? child : new Text(child);
    const place = spare.findIndex((old) => identity(old) === identity(fresh));
    return place < 0 ? fresh : update(spare.splice(place, 1)[0], fresh);
  });
  for (const old of spare) old.remove();
  kept.forEach((child, place) => {
    if (parent.childNodes[place] !== child)
      parent.insertBefore(child, parent.childNodes[place] ?? null);
  });
  return parent;
}

function identity(node) {
  return `${node.nodeName} ${node.getAttribute?.("class")} ${node.dataset?.key}`;
}

function update(old, fresh) {
  if (old === fresh) return old;
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of HANDLERS) old[name] = fresh[name];
  for (const name of new Set([...fresh.getAttributeNames(), ...old.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
    // A control that has been touched no longer follows these attributes by itself.
    if (name === "selected" || name === "checked") old[name] = value !== null;
    if (name === "value") old.value = value ?? "";
  }
  return fill(old, [...fresh.childNodes]);
}

/** Put each menu and switch back as it was last drawn. */
export function resetControls() {
  for (const option of document.querySelectorAll("option"))
    option.selected = option.defaultSelected;
  for (const box of document.querySelectorAll("[type=checkbox]")) box.checked = box.defaultChecked;
}

export function toast(text, { isFault = true } = {}) {
  const element = document.getElementById("toast");
  (document.querySelector("dialog[open]") ?? document.body).append(element); // A dialog covers all else.
  element.textContent = capitalised(text);
  element.classList.toggle("fault", isFault);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 1000 * TOAST_SECONDS);
}

/** Unless it starts with something other than a word, such as a file's name. */
export function capitalised(text) {
  return text.replace(/^\p{L}+(?= |$)/u, (word) => word[0].toUpperCase() + word.slice(1));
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
