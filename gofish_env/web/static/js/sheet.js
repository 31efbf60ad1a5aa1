// A dialog that slides over the page. It is open for as long as it is drawn.

import { button } from "./controls.js";
import { Component, createRef, h } from "./elements.js";
import { keepToastOnTop } from "./toast.js";

export class Sheet extends Component {
  #dialog = createRef();

  componentDidMount() {
    this.#dialog.current.showModal();
  }

  componentWillUnmount() {
    this.#dialog.current.close(); // This gives the focus back.
    keepToastOnTop();
  }

  render({ title, onClose, children }) {
    const onclick = ({ target }) => target === this.#dialog.current && onClose();
    return h(
      "dialog.sheet",
      { ref: this.#dialog, "aria-label": title, onclick, onclose: onClose },
      h("header", h("h2", title), button("Close", onClose, ".quiet")),
      h("div.sheet-body", { tabindex: 0 }, children),
    );
  }
}
