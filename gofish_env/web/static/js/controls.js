// Form controls, and the bar at the top of a page.

import { art, h } from "./elements.js";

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
  const options = all.map(([each, text]) =>
    h("option", { value: `${text}`, defaultSelected: each === value }, text),
  );
  const shown = `${all.find(([each]) => each === value)[1]}`;
  const onchange = ({ target }) => onChange(all[target.selectedIndex][0]);
  const names = { "aria-label": label, "data-key": label };
  return h("select", { value: shown, onchange, onkeydown: openOnArrow, ...names }, options);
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

/** A button for each of the `choices`, of which one is down. */
export function radios({ label, choices, value, onChange }) {
  const choice = ([each, content]) => {
    const state = { checked: each === value, onchange: () => onChange(each) };
    return h("label", { key: each }, h("input", { type: "radio", name: label, ...state }), content);
  };
  return h("div.radios", { role: "radiogroup", "aria-label": label }, choices.map(choice));
}

export function switchRow(label, checked, onChange) {
  const onchange = ({ target }) => onChange(target.checked);
  const box = h("input", { type: "checkbox", checked, "data-key": label, onchange });
  return h("label.row", h("span", label), box);
}

/** One line of text and its button. */
export function textForm({ label, action, onSubmit, ...attributes }) {
  const usual = { required: true, spellcheck: false, "data-key": label };
  const field = h("label", label, h("input", { ...usual, ...attributes }));
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(event.target.elements[0].value.trim());
  };
  return h("form.inline", { onsubmit, "data-key": label }, field, h("button.button", action));
}

export function nameForm(action, onSubmit, more = {}) {
  return textForm({
    ...more,
    label: "Your name",
    action,
    defaultValue: localStorage.playerName,
    maxlength: 64,
    autocomplete: "given-name",
    onSubmit,
  });
}

export function topBar(title, { buttons, hasHome = true } = {}) {
  const home = hasHome && h("a.round", { href: "/", "aria-label": "Home" }, art("home"));
  return h("header.top", home, h("h1", title), buttons);
}

export function panel(heading, ...content) {
  return h("section.panel", { "data-key": heading }, h("h2", heading), content);
}

export function bullets(lines) {
  const items = lines.map((line) => h("li", line));
  return h("ul.rules", items);
}
