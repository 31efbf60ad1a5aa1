// A participant's way through a study: the opening text, each game and its rating, and the end.

import { fetchJson, persist } from "./api.js";
import { button, panel, radios } from "./controls.js";
import { Component, h } from "./elements.js";
import { pause } from "./motion.js";
import { TablePage } from "./table.js";
import { toast } from "./toast.js";

const POLL_SECONDS = 2;
const ask = (step) => fetchJson("/api/study", { method: "POST", body: JSON.stringify(step) });

export class StudyPage extends Component {
  state = { view: null, rating: null };
  #steps = 0;

  /** It keeps asking, since another participant may come or go. */
  async componentDidMount() {
    while (this.state.view?.stage !== "closing") {
      const steps = this.#steps;
      const view = await persist(() => ask({}));
      if (steps === this.#steps) this.setState({ view });
      if (view.stage !== "playing") document.title = view.title;
      await pause(POLL_SECONDS);
    }
  }

  render({ server }, { view }) {
    if (!view) return null;
    const { stage, title, text, code, position, games } = view;
    const heading = `Game ${position + 1} of ${games}`;
    if (stage === "playing") {
      const study = { heading, banner: this.#skipBanner(), next: this.#ratingForm() };
      return h(TablePage, { key: code, server, code, study });
    }
    const paragraphs = text
      ?.trim()
      .split(/\n\s*\n/)
      .map((each) => h("p.own-words", each));
    const content = {
      opening: [paragraphs, button("Begin", () => this.#step({ begin: true }), ".wide")],
      waiting: [h("p", { role: "status" }, `${heading} begins when every player is ready.`)],
      closing: [paragraphs, h("p", "You were participant ", h("b", view.number), ".")],
    }[stage];
    return h("main.panels.study", panel(title, content), this.#skipBanner());
  }

  async #step(step) {
    try {
      const view = await ask(step);
      this.#steps++; // An earlier poll may still be on its way, and is now out of date.
      this.setState({ view, rating: null });
    } catch (error) {
      toast(error.message);
    }
  }

  #skipBanner() {
    const { may_skip, position } = this.state.view;
    const skip = button("Skip this game", () => this.#step({ position }));
    const words = h("p", "Another player has kept you waiting.");
    return may_skip && h("div.banner", { role: "status" }, words, skip);
  }

  #ratingForm() {
    const { view, rating } = this.state;
    const onsubmit = (event) => {
      event.preventDefault();
      this.#step({ position: view.position, rating });
    };
    const scale = radios({
      label: view.question,
      choices: view.scale.map((words, place) => [place + 1, [h("b", place + 1), words]]),
      value: rating,
      onChange: (rating) => this.setState({ rating }),
    });
    const question = h("h3.own-words", view.question);
    const next = h("button.button.wide", { disabled: rating === null }, "Go on");
    return h("form.rating", { onsubmit }, question, scale, next);
  }
}
