// Form controls, and the bar at the top of a page.

import { art, h } from "./dom.js";

/** What a person is called who plays a bot before they have ever given a name. */
export const NO_NAME = "Player";

export function button(text, onclick, style = "") {
  return h(`button.button${style}`, { type: "button", "data-key": text, onclick }, text);
}

export function iconButton(icon, label, onclick) {
  const names = { "aria-label": label, title: label, "data-key": icon };
  return h("button.round", { type: "button", onclick, ...names }, art(icon));
}

/** `choices` are [value, text] pairs. A value may be of any type. */
export function select({ label, choices, value, onChange }) {
  const all = choices.some(([each]) => each === value) ? choices : [[value, value], ...choices];
  const options = all.map(([each, text]) => h("option", { selected: each === value }, `${text}`));
  const onchange = ({ target }) => onChange(all[target.selectedIndex][0]);
  const menu = h("select", { "aria-label": label, "data-key": label, onchange }, options);
  menu.addEventListener("keydown", openOnArrow);
  return menu;
}

/** In a closed menu, an arrow key would choose each option that it passes. */
function openOnArrow(event) {
  const menu = event.currentTarget;
  if (!event.key.startsWith("Arrow") || !menu.showPicker) return;
  event.preventDefault();
  menu.showPicker();
}

export function selectRow(menu) {
  return h("label.row", { "data-key": menu.label }, h("span", menu.label), select(menu));
}

export function switchRow(label, checked, onChange) {
  const onchange = ({ target }) => onChange(target.checked);
  const box = h("input", { type: "checkbox", checked, "data-key": label, onchange });
  return h("label.row", h("span", label), box);
}

/** One line of text and its button. */
export function textForm({ label, action, onSubmit, ...attributes }) {
  const usual = { required: true, spellcheck: "false", "data-key": label };
  const field = h("label", label, h("input", { ...usual, ...attributes }));
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(event.target.elements[0].value.trim());
  };
  return h("form.inline", { onsubmit, "data-key": label }, field, h("button.button", action));
}

export function nameForm(action, onSubmit) {
  return textForm({
    label: "Your name",
    action,
    value: localStorage.playerName,
    maxlength: 64,
    autocomplete: "given-name",
    onSubmit,
  });
}

export function topBar(title, ...buttons) {
  const home = h("a.round", { href: "/", "aria-label": "Home" }, art("home"));
  return h("header.top", home, h("h1", title), buttons);
}

export function panel(heading, ...content) {
  return h("section.panel", { "data-key": heading }, h("h2", heading), content);
}

export function bullets(lines) {
  const items = lines.map((line) => h("li", line));
  return h("ul.rules", items);
}
