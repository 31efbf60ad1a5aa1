// Stepping through a finished or an uploaded game, from any seat, with a policy's opinion.

import { fetchJson } from "./api.js";
import { bullets, button, panel, selectRow, topBar } from "./controls.js";
import { Component, h } from "./elements.js";
import { GAMES } from "./games.js";
import { opinionPanel } from "./opinion.js";
import { opponentLabel } from "./pieces.js";
import { inWords, notesList } from "./records.js";
import { rulesInWords } from "./settings.js";
import { capitalised } from "./words.js";

const ADDRESS_DELAY_MS = 150; // Safari refuses to change the address as often as a slider moves.

/** The address names the move, the seat and the policy. An upload is kept in the tab's history. */
export class ReviewPage extends Component {
  // A source is the `id` of a finished game, or the `name` and the `bytes` of a file.
  #shown = { source: null, seat: null, policy: null };
  #wanted = this.#shown;
  #game = null;
  #move = 0;
  #fault = null;
  #request = null;
  #addressTimer = null;

  async componentDidMount() {
    addEventListener("keydown", ({ key, target }) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (by && this.#game && !target.matches("input, select")) this.#goTo(this.#move + by);
    });
    document.title = "Review · Go Fish";
    const [query, { id }] = [new URLSearchParams(location.search), this.props];
    const source = id ? { id } : history.state;
    if (!source) return;
    const seat = query.has("seat") ? Number(query.get("seat")) : null;
    const isShown = await this.#load({ source, seat }, parseInt(query.get("move")) || 0);
    if (isShown && query.has("policy")) await this.#load({ policy: query.get("policy") });
  }

  /** Change the source, the seat or the policy. It ends any load that is still under way. */
  async #load(change, firstMove = 0) {
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    const wanted = (this.#wanted = { ...this.#wanted, ...change });
    const { source, ...view } = wanted;
    const [path, options] = source.id
      ? [`/api/games/${source.id}/review`, { signal }]
      : ["/api/review", { signal, method: "POST", body: source.bytes }];
    this.#fault = null;
    this.forceUpdate();
    this.#updateAddress();
    try {
      this.#game = await fetchJson(`${path}?${queryOf(view)}`, options);
    } catch (error) {
      if (!signal.aborted) this.#stop(error.message);
      return false;
    }
    const move = source === this.#shown.source ? this.#move : firstMove;
    this.#shown = wanted;
    this.#goTo(move);
    return true;
  }

  /** Give up what is loading, and keep what is shown. */
  #stop(fault) {
    this.#request?.abort();
    [this.#wanted, this.#fault] = [this.#shown, fault];
    this.forceUpdate();
    this.#updateAddress();
    if (fault) scrollTo(0, 0);
  }

  async #upload(input) {
    const [file] = input.files;
    if (!file) return;
    const limit = this.props.server.upload_bytes;
    const bytes = file.size <= limit && (await file.arrayBuffer());
    input.value = ""; // Otherwise, choosing the same file again would be no change.
    if (!bytes) this.#stop(`${file.name} is larger than the limit of ${limit / 1024} KiB.`);
    else if (await this.#load({ source: { name: file.name, bytes }, seat: null, policy: null }))
      scrollTo(0, 0);
  }

  #goTo(move) {
    this.#move = Math.max(0, Math.min(move, this.#game.steps.length - 1));
    this.forceUpdate();
    this.#updateAddress();
  }

  /** It names a policy that is still loading, so that a reload or a copied link has that too. */
  #updateAddress() {
    const isSameGame = this.#wanted.source === this.#shown.source;
    const { source, ...view } = isSameGame ? this.#wanted : this.#shown;
    if (!source) return;
    const query = queryOf({ move: this.#move, ...view });
    const address = `/review${source.id ? `/${source.id}` : ""}?${query}`;
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(
      () => history.replaceState(source.id ? null : source, "", address),
      ADDRESS_DELAY_MS,
    );
  }

  render() {
    const onchange = ({ target }) => this.#upload(target);
    const file = h("input", { type: "file", accept: ".json,application/json", onchange });
    const upload = panel("Open a record", h("label", "A JSON file that gofish saved ", file));
    const isLoading = this.#wanted !== this.#shown;
    const { source, policy } = this.#wanted;
    const task = policy
      ? `Asking ${policy} about each move`
      : `Opening ${source?.name ?? "the game"}`;
    const busy = [h("p", `${task}…`), button("Stop", () => this.#stop(null))];
    const content = this.#game ? [this.#position(), this.#side(upload)] : upload;
    return [
      topBar("Review"),
      this.#fault && h("p.banner.fault", { role: "alert" }, capitalised(this.#fault)),
      h("main.review", { "aria-busy": `${isLoading}` }, content),
      isLoading && h("div.banner.busy", { role: "status" }, busy),
    ];
  }

  #position() {
    const { kind, steps, names, faces } = this.#game;
    const [step, { position, notesHeading }] = [steps[this.#move], GAMES[kind]];
    const seats = names.map((name, seat) => ({ name, face: faces?.[seat] ?? seat }));
    return h(
      "div.felt",
      { "data-kind": kind },
      position(step, seats, this.#game, steps[this.#move + 1]?.events[0]),
      h("section.panel", notesList(step.notes, notesHeading(names[step.thinker]))),
    );
  }

  #side(upload) {
    const [game, move, { source, policy }] = [this.#game, this.#move, this.#shown];
    const { events, status, why_it_ended } = game.steps[move];
    const heading = move ? `Move ${move} of ${game.steps.length - 1}. ` : "The deal. ";
    const words = [inWords(events), why_it_ended, status].filter(Boolean).join(" ");
    const story = h("p", { "aria-live": "polite" }, h("b", heading), words);
    const download = { href: `/api/games/${source.id}`, download: "" };
    return h(
      "div.side",
      this.#stepper(),
      h("section.panel.summary", story, this.#choices()),
      policy && opinionPanel(policy, game.steps[move], game.steps[move + 1]?.events[0], game),
      panel(source.name ?? "This game", bullets([...rulesInWords(game), game.players.join(", ")])),
      upload,
      source.id && h("a.button.quiet", download, "Download the record"),
    );
  }

  #stepper() {
    return h(
      "div.stepper",
      { "data-repeats": true },
      button("Back", () => this.#goTo(this.#move - 1)),
      h("input", {
        type: "range",
        max: this.#game.steps.length - 1,
        value: this.#move,
        "aria-label": "Move",
        oninput: ({ target }) => this.#goTo(target.valueAsNumber),
      }),
      button("Next", () => this.#goTo(this.#move + 1)),
    );
  }

  #choices() {
    const seats = this.#game.players.map((name, seat) => [seat, name]);
    const offered = this.props.server.games[this.#game.kind];
    const policies = offered.policies.map((name) => {
      const label = opponentLabel(offered, name);
      return [name, label === name ? name : `${name} (${label})`];
    });
    const menu = (label, field, choices) => {
      const onChange = (value) => this.#load({ [field]: value });
      return selectRow({ label, choices, value: this.#wanted[field], onChange });
    };
    return h(
      "div.choices",
      menu("View", "seat", [[null, "Every hand"], ...seats]),
      menu("Policy", "policy", [[null, "None"], ...policies]),
    );
  }
}

function queryOf(fields) {
  return new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== null));
}
