// Literature in play. Your hand has a row for each of its sets, with a gap for each card you lack.

import { Board } from "../board.js";
import { button } from "../controls.js";
import { h, readAs } from "../elements.js";
import { ending } from "../ending.js";
import { fly } from "../motion.js";
import { face } from "../pieces.js";
import { cardName, cardsOf, setName, setOf, tile } from "./cards.js";
import { ClaimSheet } from "./claim.js";
import { endingOf, latestMoves, notices, playerContent, question, teams } from "./table_top.js";

const ofKind = (moves, wanted) => moves.filter(([kind]) => kind === wanted);

export class LiteratureBoard extends Board {
  state = { card: null, isClaiming: false };
  endingOf = endingOf;
  cardOf = ([kind, , card]) => (kind === "ask" ? card : null);

  turnPhase() {
    if (this.state.card !== null || ofKind(this.legalInTurn, "hand_over").length) return "player";
    return ofKind(this.legalInTurn, "ask").length ? "card" : "claim";
  }

  turnWords() {
    const { game, you } = this.props.table;
    if (this.state.card !== null) return `Who has the ${cardName(this.state.card)}?`;
    if (this.phase === "player") return "You have no cards. Tap who gets your turn.";
    if (this.phase === "card") return "Your turn! Tap a card that you lack.";
    return game.hand_sizes.some((cards, seat) => cards && seat % 2 !== you % 2)
      ? "Only idle asks are left, so you must claim."
      : "They have no cards. Claim the sets that are left.";
  }

  showFlight({ events: [{ seat, target, card, hit }], seconds }) {
    const placeOf = (number) => this.find(`[data-seat="${number}"]`);
    if (card !== null && hit) fly(tile(card), placeOf(target), placeOf(seat), 0.4 * seconds);
  }

  felt() {
    const { table, events, next } = this.props;
    const { game, you } = table;
    const top = teams(game, you, (seat) => this.#player(seat));
    const nameOf = (seat) => this.#nameOf(seat);
    if (game.mover === null) return [top, h("section.stage", ending(table, events, nameOf, next))];
    const rows = [...new Set(game.hands[you]?.map(setOf))].map((set) => this.#set(set));
    const claimable = ofKind(this.legal, "claim").map(([, set]) => set);
    const claim = button("Claim", () => this.setState({ isClaiming: true, card: null }));
    return [
      top,
      h("section.talk", { "aria-label": "Latest moves" }, this.#talk()),
      this.prompt({ action: claimable.length > 0 && claim }),
      h("section.sets", { "aria-label": "Your hand", onkeydown: moveFocus }, rows),
      this.state.isClaiming && claimable.length > 0 && this.#claimSheet(claimable),
    ];
  }

  componentWillReceiveProps(props) {
    super.componentWillReceiveProps(props);
    if (!props.table.game.legal.length) this.setState({ isClaiming: false });
  }

  #nameOf(seat) {
    const { seats, you } = this.props.table;
    return seat === you ? "You" : seats[seat].name;
  }

  #talk() {
    const { table, events, acting, hint } = this.props;
    const [first] = acting?.events ?? [];
    const moves =
      first?.kind === "ask" && !acting.isAnswered
        ? question(first, table.seats)
        : latestMoves([...events, ...(acting?.events ?? [])], table.seats);
    const isNew = !events.length && !acting && table.you !== null;
    const key = isNew && h("p.notice", "Each row below is a set. The white cards are yours.");
    const reason = hint?.reason && h("p.notice", { "data-applies": true }, hint.reason);
    return [key, moves, notices(table.game, table.max_idle_asks), reason];
  }

  #player(number) {
    const [{ table, hint, play }, { card }] = [this.props, this.state];
    const { game, seats } = table;
    const move = card === null ? ["hand_over", number] : ["ask", number, card];
    const isThisMove = (other) => `${other}` === `${move}`;
    const isLegal = this.legalInTurn.some(isThisMove);
    const purpose = card === null ? "Give the turn to " : `Ask for the ${cardName(card)}: `;
    const properties = {
      disabled: !isLegal,
      "aria-current": number === game.mover,
      "data-hinted": isLegal && hint && isThisMove(hint.move),
      "data-seat": number,
      "data-key": `seat-${number}`,
      onclick: () => play(move),
    };
    const content = playerContent(seats[number], this.#nameOf(number), game.hand_sizes[number]);
    return h("button.player", properties, isLegal && h("span.unseen", purpose), content);
  }

  #set(set) {
    const cards = cardsOf(set).map((card) => this.#card(card));
    return h("div.set", { key: set, role: "group", "aria-label": setName(set) }, cards);
  }

  #card(card) {
    const { game, seats, you, notes } = this.props.table;
    if (game.hands[you].includes(card)) return tile(card, "span", readAs(`Your ${cardName(card)}`));
    const holder = seats[notes?.known.findIndex((cards) => cards.includes(card))];
    const mayAsk = ofKind(this.legalInTurn, "ask").some((ask) => ask[2] === card);
    const properties = {
      disabled: !mayAsk,
      "aria-label": `${cardName(card)}${holder ? `, which ${holder.name} has` : ""}`,
      "aria-pressed": `${mayAsk && card === this.state.card}`,
      "data-key": `card-${card}`,
      onclick: () => this.pickUp(card),
    };
    return tile(card, "button", properties, holder && face(holder.face));
  }

  #claimSheet(sets) {
    const { table, hint, play } = this.props;
    const onClose = () => this.setState({ isClaiming: false });
    const onClaim = (set, holders) => {
      onClose();
      play(["claim", set, holders]);
    };
    const hinted = hint?.move[0] === "claim" ? hint : null;
    return h(ClaimSheet, { table, sets, hinted, onClaim, onClose });
  }
}

/** A hand has many gaps, so the arrow keys go by card and by set. */
function moveFocus(event) {
  const { key, target, currentTarget } = event;
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
  if (!step) return;
  event.preventDefault();
  const cards = [...currentTarget.querySelectorAll("button:enabled")];
  if (step < 0) cards.reverse();
  const isBySet = key === "ArrowUp" || key === "ArrowDown";
  const ahead = cards.slice(cards.indexOf(target) + 1);
  ahead.find((card) => !isBySet || card.parentNode !== target.parentNode)?.focus();
}
