// Go Fish in play: the other players, the stage, and your hand.

import { Board } from "../board.js";
import { h } from "../elements.js";
import { ending } from "../ending.js";
import { fly } from "../motion.js";
import { face } from "../pieces.js";
import { lastAsk } from "../records.js";
import { counted } from "../words.js";
import { chips, PLURALS, pond, seatContent, stack } from "./cards.js";
import { answer, endingOf, gained, question } from "./stage.js";

export class GoFishBoard extends Board {
  endingOf = endingOf;
  cardOf = ([, rank]) => rank;

  turnPhase() {
    return this.state.card === null ? "card" : "player";
  }

  turnWords() {
    const rank = this.state.card;
    return rank === null ? "Your turn! Tap a card." : `Who has ${PLURALS[rank]}? Tap a player.`;
  }

  showFlight({ events, seconds }) {
    const [ask] = events;
    const placeOf = (seat) =>
      this.find(seat === this.props.table.you ? ".hand" : `[data-seat="${seat}"]`);
    const source = endingOf(events) === "handed" ? placeOf(ask.target) : this.find(".pond");
    fly(gained(events), source, placeOf(ask.seat), 0.4 * seconds);
  }

  felt() {
    const { game, seats, you } = this.props.table;
    const fromYourLeft = seats.map((_, places) => ((you ?? 0) + places) % seats.length);
    const others = fromYourLeft.filter((seat) => seat !== you).map((seat) => this.#seat(seat));
    const piles = [...new Set(game.hands[you])].map((rank) => this.#cards(rank));
    const size = piles.length > 8 ? "large" : piles.length > 6 ? "middling" : "small";
    const books = chips(game.books[you], "books");
    return [
      h("section.others", { "aria-label": "Players", "data-count": others.length }, others),
      h("section.stage", this.#stage()),
      this.prompt({ beside: books && h("span.own", face(seats[you].face), books) }),
      h("section.hand", { "aria-label": "Your hand", "data-size": size }, piles),
    ];
  }

  #stage() {
    const { table, events, acting, next } = this.props;
    const { game, seats, has_pond } = table;
    const books = (seat) => counted(game.books[seat].length, "book");
    if (game.mover === null) return ending(table, events, books, next);
    const act = acting && !acting.isAnswered ? question : answer;
    return [has_pond && pond(game.pond), act(acting?.events ?? lastAsk(events), seats)];
  }

  #seat(number) {
    const [{ table, hint, play }, rank] = [this.props, this.state.card];
    const isThisAsk = ([target, each]) => target === number && each === rank;
    const mayAsk = this.legalInTurn.some(isThisAsk);
    const properties = {
      disabled: !mayAsk,
      "aria-current": number === table.game.mover,
      "data-hinted": mayAsk && hint && isThisAsk(hint.move),
      "data-seat": number,
      "data-key": `seat-${number}`,
      onclick: () => play([number, rank]),
    };
    const purpose = mayAsk && h("span.unseen", `Ask for ${PLURALS[rank]}: `);
    const known = table.notes?.known[number];
    const content = seatContent(table.seats[number], number, table.game, known);
    return h("button.seat", properties, purpose, content);
  }

  #cards(rank) {
    const { game, you } = this.props.table;
    const count = game.hands[you].filter((each) => each === rank).length;
    const mayAsk = this.legalInTurn.some((ask) => ask[1] === rank);
    const properties = {
      disabled: !mayAsk,
      "aria-label": `${PLURALS[rank]}, ${counted(count, "card")}`,
      "aria-pressed": `${mayAsk && rank === this.state.card}`,
      "data-key": `card-${rank}`,
      onclick: () => this.pickUp(rank),
    };
    return h("button", properties, stack(rank, count));
  }
}
