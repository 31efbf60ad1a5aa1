// A game in play: the other players, the stage, and your hand. Tap a rank, then a player.

import { button, iconButton } from "./controls.js";
import { counted, fill, h } from "./dom.js";
import { ending } from "./ending.js";
import { fly, pause } from "./motion.js";
import { chips, face, PLURALS, pond, seatContent, stack } from "./pieces.js";
import { logList } from "./records.js";
import { answer, endingOf, gained, lastAsk, question } from "./stage.js";
import { say } from "./voice.js";

export class Board {
  #others = h("section.others", { "aria-label": "Players" });
  #stage = h("section.stage");
  #prompt = h("section.prompt", { tabindex: -1 });
  #hand = h("section.hand", { "aria-label": "Your hand" });
  #log = h("aside.log.panel", { "aria-label": "Log", tabindex: 0 });
  #felt = h("div.felt", this.#others, this.#stage, this.#prompt, this.#hand);
  element = h("main.board", this.#felt, this.#log);

  #table = null;
  #rank = null; // the one that has been tapped
  #hint = null;
  #isActing = false;
  /** The ask that has been made, until the server has played or refused it. */
  ask = null;

  constructor(send, sendAsk) {
    Object.assign(this, { send, sendAsk });
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && this.#putDown());
  }

  show(table, events) {
    const isNewTurn = table.turn !== this.#table?.turn;
    if (isNewTurn) this.#rank = this.#hint = this.ask = null;
    [this.#table, this.#isActing] = [table, false];
    const { game, seats } = table;
    if (game.mover === null) fill(this.#stage, ending(table, events, this.send));
    else fill(this.#stage, this.#pond(), answer(lastAsk(events), seats));
    fill(this.#log, h("h2", "So far"), logList(events));
    this.element.dataset.turn = table.turn;
    this.#draw();
    if (!isNewTurn) return;
    if (game.mover === null || this.#legal().length) say(game.status);
    // The button that had the focus is spent, so a keyboard starts again from what comes next.
    const start = game.mover === null ? this.#stage.querySelector("h2") : this.#prompt;
    if (this.#phase() !== "waiting" && document.activeElement.matches("body, :disabled"))
      start.focus({ preventScroll: true });
  }

  /** Act out one ask on the table as it stood before it. */
  async act(events, seconds) {
    const [ask] = events;
    const { seats } = this.#table;
    this.#isActing = true;
    this.#draw();
    fill(this.#stage, this.#pond(), question(events, seats));
    await pause(0.4 * seconds);
    fill(this.#stage, this.#pond(), answer(events, seats));
    const source =
      endingOf(events) === "handed" ? this.#placeOf(ask.target) : this.#stage.firstChild;
    fly(gained(events), source, this.#placeOf(ask.seat), 0.4 * seconds);
    await pause(0.5 * seconds);
  }

  showHint(hint) {
    if (hint.turn !== this.#table.turn) return;
    [this.#hint, this.#rank] = [hint, hint.rank];
    say(hint.text, null);
    this.#draw();
  }

  #legal() {
    const { game, seats, you } = this.#table;
    return this.#isActing || this.ask || seats[you]?.bot ? [] : game.legal;
  }

  #pond() {
    return this.#table.has_pond && pond(this.#table.game.pond);
  }

  #placeOf(seat) {
    return seat === this.#table.you
      ? this.#hand
      : this.#others.querySelector(`[data-seat="${seat}"]`);
  }

  #pickUp(rank) {
    this.#rank = rank;
    this.#draw();
    this.#others.querySelector("button:enabled")?.focus({ preventScroll: true });
  }

  #putDown() {
    const rank = this.#rank;
    this.#rank = null;
    this.#draw();
    this.#hand.querySelector(`[data-key="rank-${rank}"]`)?.focus();
  }

  #ask(target) {
    this.ask = { turn: this.#table.turn, target, rank: this.#rank };
    this.sendAsk(this.ask);
    this.#draw();
  }

  #draw() {
    const { game, seats, you } = this.#table;
    const fromYourLeft = seats.map((_, places) => ((you ?? 0) + places) % seats.length);
    const others = fromYourLeft.filter((seat) => seat !== you).map((seat) => this.#seat(seat));
    const piles = [...new Set(game.hands[you])].map((rank) => this.#cards(rank));
    this.element.dataset.phase = this.#phase();
    this.#others.dataset.count = others.length;
    this.#hand.dataset.size = piles.length > 8 ? "large" : piles.length > 6 ? "middling" : "small";
    fill(this.#others, others);
    fill(this.#prompt, this.#promptContent());
    fill(this.#hand, piles);
  }

  #phase() {
    if (this.#table.game.mover === null) return "over";
    if (!this.#legal().length) return "waiting";
    return this.#rank === null ? "rank" : "player";
  }

  #seat(number) {
    const { game, seats, notes } = this.#table;
    const mayAsk = this.#legal().some(([target, rank]) => target === number && rank === this.#rank);
    const attributes = {
      disabled: !mayAsk,
      "aria-current": number === game.mover && "true",
      "data-hinted": mayAsk && this.#hint?.target === number && this.#hint.rank === this.#rank,
      "data-seat": number,
      "data-key": `seat-${number}`,
      onclick: () => this.#ask(number),
    };
    const purpose = mayAsk && h("span.unseen", `Ask for ${PLURALS[this.#rank]}: `);
    const content = seatContent(seats[number], number, game, notes?.known[number]);
    return h("button.seat", attributes, purpose, content);
  }

  #cards(rank) {
    const { game, you } = this.#table;
    const count = game.hands[you].filter((each) => each === rank).length;
    const mayAsk = this.#legal().some((ask) => ask[1] === rank);
    const attributes = {
      disabled: !mayAsk,
      "aria-label": `${PLURALS[rank]}, ${counted(count, "card")}`,
      "aria-pressed": `${mayAsk && rank === this.#rank}`,
      "data-key": `rank-${rank}`,
      onclick: () => this.#pickUp(rank),
    };
    return h("button", attributes, stack(rank, count));
  }

  #promptContent() {
    const { game, seats, you, options, trouble, is_host } = this.#table;
    const mine = seats[you];
    const [asker, books] = [seats[game.mover ?? you], chips(game.books[you], "books")];
    const assign = (seat, bot) => this.send("assign", { face: seat.face, bot });
    const offersHint = options.hints && this.#legal().length > 0;
    return [
      asker && face(asker.face),
      h("div.words", h("p", this.#instruction()), books && h("span.own", face(mine.face), books)),
      mine?.bot && game.mover !== null && button("Take my seat back", () => assign(mine, null)),
      trouble && is_host && button("Try again", () => assign(asker, asker.bot)),
      offersHint && iconButton("bulb", "Hint", () => this.send("hint")),
    ];
  }

  #instruction() {
    const { game, seats, you, trouble, is_host } = this.#table;
    const host = is_host ? "You" : "The host";
    const phase = this.#phase();
    if (phase === "rank") return "Your turn! Tap a card.";
    if (phase === "player" && this.#hint?.rank === this.#rank) return this.#hint.text;
    if (phase === "player") return `Who has ${PLURALS[this.#rank]}? Tap a player.`;
    if (phase === "over") return "Good game!";
    if (trouble) return `${trouble} ${host} can choose another bot in Settings.`;
    const mover = seats[game.mover];
    if (game.mover === you) return mover.bot ? "A bot is playing for you." : "You ask…";
    if (mover.is_away && !mover.bot)
      return `${mover.name} is away. ${host} can seat a bot in Settings.`;
    return you === null ? `${game.status} You are watching.` : game.status;
  }
}
