// Preact draws the page. A string always becomes a text node, so a name is never read as HTML.

import { createElement, isValidElement } from "../vendor/preact-11.3.0/preact.mjs";

export { Component, createRef, render } from "../vendor/preact-11.3.0/preact.mjs";

/**
 * Preact's `h`, with classes after the tag and optional properties: h("b.big", "Deal").
 * A `data-` or `aria-` attribute is left out if it is false. `data-key` is also the element's key.
 */
export function h(type, ...children) {
  const hasProps = children[0]?.constructor === Object && !isValidElement(children[0]);
  const props = hasProps ? { ...children.shift() } : {};
  if (typeof type !== "string") return createElement(type, props, ...children);
  for (const [name, value] of Object.entries(props))
    if (name.includes("-") && value === false) delete props[name];
  const [tag, ...classes] = type.split(".");
  if (classes.length) props.class = classes.join(" ");
  return createElement(tag, { key: props["data-key"], ...props }, ...children);
}

/** A picture from art.svg. */
export function art(name, className = "icon") {
  return h(`svg.${className}`, { "aria-hidden": "true" }, h("use", { href: `#${name}` }));
}

/** The properties of a picture that a screen reader reads as these words. */
export const readAs = (words) => ({ role: "img", "aria-label": words });
