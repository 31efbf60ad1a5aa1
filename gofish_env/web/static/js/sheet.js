// A dialog that slides over the page, and keeps up with the game while it is open.

import { button } from "./controls.js";
import { fill, h } from "./dom.js";

export class Sheet {
  #dialog = document.body.appendChild(h("dialog.sheet", { "aria-labelledby": "sheet-title" }));
  #title = h("h2", { id: "sheet-title" });
  #body = h("div.sheet-body", { tabindex: 0 });
  #content = null;

  constructor() {
    const close = button("Close", () => this.close(), ".quiet");
    this.#dialog.append(h("header", this.#title, close), this.#body);
    this.#dialog.addEventListener("click", ({ target }) => target === this.#dialog && this.close());
  }

  /** `content` is called again for each `refresh`. */
  open(title, content) {
    this.#title.textContent = title;
    this.#content = content;
    fill(this.#body, content());
    this.#dialog.showModal();
    this.#body.scrollTop = 0;
  }

  refresh() {
    if (this.#dialog.open) fill(this.#body, this.#content());
  }

  close() {
    this.#dialog.close();
  }
}
