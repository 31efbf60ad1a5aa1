// A game in play. Each game's board extends this. To ask, tap a card and then a player.

import { button, iconButton } from "./controls.js";
import { Component, createRef, h } from "./elements.js";
import { face } from "./pieces.js";
import { logList } from "./records.js";
import { say } from "./voice.js";

/**
 * Its properties are the `table` and its `events`; `acting`, a move that is being acted out on the
 * table as it stood before; `hint`; `isSending`, while a move waits for the server; `next`, for
 * the end of the game; and the functions `send` and `play`.
 *
 * A game gives `felt`, `turnPhase`, `turnWords`, `cardOf`, `endingOf` and `showFlight`.
 */
export class Board extends Component {
  state = { card: null }; // the one that has been tapped
  #element = createRef();

  componentDidMount() {
    this.#beginTurn();
  }

  componentWillReceiveProps({ table, hint }) {
    if (table.turn !== this.props.table.turn) this.setState({ card: null });
    else if (hint && hint !== this.props.hint) this.setState({ card: this.cardOf(hint.move) });
  }

  componentDidUpdate(before) {
    const { table, acting } = this.props;
    if (table.turn !== before.table.turn) this.#beginTurn();
    if (acting?.isAnswered && acting !== before.acting) this.showFlight(acting);
  }

  render({ table, events }) {
    const onkeydown = ({ key }) => key === "Escape" && this.#putDown();
    const marks = { "data-kind": table.kind, "data-turn": table.turn, "data-phase": this.phase };
    const log = [h("h2", "So far"), logList(table, events, this.endingOf)];
    return h(
      "main.board",
      { ref: this.#element, onkeydown, ...marks },
      h("div.felt", this.felt()),
      table.options.log && h("aside.log.panel", { "aria-label": "Log", tabindex: 0 }, log),
    );
  }

  /** The moves that the person may begin, even out of turn. */
  get legal() {
    const { table, isSending } = this.props;
    return isSending || table.seats[table.you]?.bot ? [] : table.game.legal;
  }

  /** The same, but only while the turn is theirs to play. */
  get legalInTurn() {
    const { table, acting } = this.props;
    return table.game.mover === table.you && !acting ? this.legal : [];
  }

  get phase() {
    if (this.props.table.game.mover === null) return "over";
    return this.legalInTurn.length ? this.turnPhase() : "waiting";
  }

  find(selector) {
    return this.#element.current.querySelector(selector);
  }

  pickUp(card) {
    const focus = () => this.find("[data-seat]:enabled")?.focus({ preventScroll: true });
    this.setState({ card }, focus);
  }

  /** The bar that says what to do. `beside` goes with its words, and `action` after them. */
  prompt({ beside, action }) {
    const { table, send } = this.props;
    const { game, seats, you, options, trouble, is_host } = table;
    const [mine, mover] = [seats[you], seats[game.mover ?? you]];
    const assign = (seat, bot) => send("assign", { face: seat.face, bot });
    const offersHint = options.hints && this.legalInTurn.length > 0;
    return h(
      "section.prompt",
      { tabindex: -1 },
      mover && face(mover.face),
      h("div.words", h("p", this.#instruction()), beside),
      mine?.bot && game.mover !== null && button("Take my seat back", () => assign(mine, null)),
      trouble && is_host && button("Try again", () => assign(mover, mover.bot)),
      offersHint && iconButton("bulb", "Hint", () => send("hint")),
      action,
    );
  }

  #instruction() {
    const { table, hint, acting } = this.props;
    const { game, seats, you, trouble, is_host, code } = table;
    const host = is_host ? "You" : "The host";
    if (this.phase === "over") return "Good game!";
    if (trouble && !code) return `${trouble} Reload this page to try again.`;
    if (trouble) return `${trouble} ${host} can choose another bot in Settings.`;
    if (this.phase !== "waiting")
      return hint && this.cardOf(hint.move) === this.state.card ? hint.text : this.turnWords();
    const [mover, actor] = [seats[game.mover], acting?.events[0]?.seat ?? game.mover];
    if (actor !== game.mover) return "A claim is made out of turn…";
    if (game.mover === you) return mover.bot ? "A bot is playing for you." : "You move…";
    if (mover.is_away && !mover.bot)
      return `${mover.name} is away. ${host} can seat a bot in Settings.`;
    return you === null ? `${game.status} You are watching.` : game.status;
  }

  #putDown() {
    const { card } = this.state;
    this.setState({ card: null }, () => this.find(`[data-key="card-${card}"]`)?.focus());
  }

  #beginTurn() {
    if (this.phase === "waiting") return;
    say(this.props.table.game.status);
    // The button that had the focus is spent, so a keyboard starts again from what comes next.
    if (document.activeElement.matches("body, :disabled"))
      this.find(this.phase === "over" ? ".ending h2" : ".prompt").focus({ preventScroll: true });
  }
}
