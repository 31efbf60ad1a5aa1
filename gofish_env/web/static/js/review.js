// Stepping through a finished or an uploaded game, from any seat, with a policy's opinion.

import { fetchJson, fetchOk } from "./api.js";
import { button, panel, selectRow, topBar } from "./controls.js";
import { fill, h, toast } from "./dom.js";
import { opinionPanel } from "./opinion.js";
import { chips, opponentLabel } from "./pieces.js";
import { inWords, notesList } from "./records.js";
import { pond, seatContent } from "./seats.js";
import { answer, lastAsk } from "./stage.js";

export async function showReview(page, server, id) {
  const review = new Review(server);
  document.title = "Review · Go Fish";
  fill(page, topBar("Review"), review.element);
  if (id) await review.load({ record: await (await fetchOk(`/api/games/${id}`)).blob() }, id);
}

class Review {
  #position = h("div.felt");
  #choices = h("div");
  #opinion = h("div");
  #words = h("p", { "aria-live": "polite" });
  #slider = h("input", {
    type: "range",
    min: 0,
    value: 0,
    "aria-label": "Move",
    oninput: () => this.#drawStep(),
  });
  #stepper = h(
    "div.stepper",
    {},
    button("Back", () => this.#step(-1)),
    this.#slider,
    button("Next", () => this.#step(1)),
  );
  element = h("main.review");

  #shown = { record: null, seat: null, policy: null };
  #wanted = this.#shown;
  #game = null;

  constructor(server) {
    this.server = server;
    const onchange = ({ target }) =>
      target.files[0] && this.load({ record: target.files[0], seat: null });
    const file = h("input", { type: "file", accept: ".json,application/json", onchange });
    this.upload = panel("Open a record", h("label", {}, "A JSON file that gofish saved ", file));
    fill(this.element, this.upload);
    addEventListener("keydown", ({ key, target }) => {
      if (this.#game && !target.matches("input, select"))
        this.#step({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
    });
  }

  /** Change the record, the seat or the policy. If two loads overlap, the later one wins. */
  async load(change, id) {
    const wanted = (this.#wanted = { ...this.#wanted, ...change });
    const { record, ...view } = wanted;
    const query = new URLSearchParams(Object.entries(view).filter(([, value]) => value !== null));
    this.element.ariaBusy = true;
    const game = await fetchJson(`/api/review?${query}`, { method: "POST", body: record }).catch(
      (error) => toast(error.message),
    );
    if (wanted !== this.#wanted) return;
    this.element.ariaBusy = false;
    if (game) [this.#shown, this.#game] = [wanted, game];
    if (game && change.record) this.#start(id);
    this.#wanted = this.#shown;
    if (this.#game) this.#draw(!game);
  }

  #start(id) {
    Object.assign(this.#slider, { max: this.#game.steps.length - 1, value: 0 });
    const download =
      id &&
      h("a.button.quiet", { href: `/api/games/${id}`, download: true }, "Download the record");
    const controls = panel(this.#game.rules, this.#stepper, this.#words, this.#choices);
    const side = h("div.side", {}, controls, this.#opinion, this.upload, download);
    this.element.replaceChildren(this.#position, side);
  }

  #draw(wasRefused) {
    const seats = [[null, "Every hand"], ...this.#game.names.map((name, seat) => [seat, name])];
    const policies = [
      [null, "None"],
      ...this.server.opponents.map(({ name, label }) => [
        name,
        label.toLowerCase() === name.toLowerCase() ? label : `${label} (${name})`,
      ]),
    ];
    if (wasRefused) this.#choices.replaceChildren();
    fill(
      this.#choices,
      selectRow({
        label: "View",
        choices: seats,
        value: this.#shown.seat,
        onChange: (seat) => this.load({ seat }),
      }),
      selectRow({
        label: "Policy",
        choices: policies,
        value: this.#shown.policy,
        onChange: (policy) => this.load({ policy }),
      }),
    );
    this.#drawStep();
  }

  #step(by) {
    this.#slider.valueAsNumber += by;
    this.#drawStep();
  }

  #drawStep() {
    const { steps, names } = this.#game;
    const move = this.#slider.valueAsNumber;
    const step = steps[move];
    const seats = names.map((name, face) => ({ name, face }));
    const players = seats.map((seat, number) =>
      h(
        "div.seat",
        { "aria-current": number === step.mover && "true" },
        seatContent(seat, number, step, step.hands[number] ? null : step.notes.known[number]),
        chips(step.hands[number], "holds"),
      ),
    );
    const heading = move ? `Move ${move} of ${steps.length - 1}. ` : "The deal. ";
    const { policy } = this.#shown;
    fill(this.#words, h("b", {}, heading), `${inWords(step.events)} ${step.status}`);
    fill(
      this.#position,
      h("section.others", { "aria-label": "Players" }, players),
      h("section.stage", {}, pond(step.pond), answer(lastAsk(step.events), seats)),
      h("section.panel", {}, notesList(step.notes)),
    );
    fill(
      this.#opinion,
      policy &&
        opinionPanel(opponentLabel(this.server, policy), step, steps[move + 1]?.events[0], names),
    );
  }
}
