// A message that lies over the page for a few seconds.

import { capitalised } from "./words.js";

const SECONDS = 6;
const element = document.getElementById("toast");
let timer;

export function toast(text, { isFault = true } = {}) {
  keepToastOnTop();
  element.textContent = capitalised(text);
  element.classList.toggle("fault", isFault);
  clearTimeout(timer);
  timer = setTimeout(() => element.replaceChildren(), 1000 * SECONDS);
}

/** An open dialog covers all that is not in it. */
export function keepToastOnTop() {
  (document.querySelector("dialog[open]") ?? document.body).append(element);
}
