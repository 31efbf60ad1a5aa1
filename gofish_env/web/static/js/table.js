// A table's page. It shows the server's updates in order, and pauses to act out each move.

import { fetchJson } from "./api.js";
import { iconButton, NO_NAME, panel, topBar } from "./controls.js";
import { Component, h } from "./elements.js";
import { nextGame } from "./ending.js";
import { GAMES } from "./games.js";
import { codeForm } from "./home.js";
import { lobby } from "./lobby.js";
import { pause } from "./motion.js";
import { inWords } from "./records.js";
import { Sheet } from "./sheet.js";
import { TableSocket } from "./socket.js";
import { Standing } from "./standing.js";
import { SHEETS } from "./table_sheets.js";
import { toast } from "./toast.js";
import { say } from "./voice.js";

const MOST_MOVES_BEHIND = 2;

/**
 * Its properties are the `server` and the `code`. In a `study`, that gives the page's `heading`,
 * a `banner`, and what comes `next` after the game.
 */
export class TablePage extends Component {
  state = { sheet: null, acting: null, hint: null, isInDoubt: false, goodbye: null };
  #table = null; // the one on the screen
  #events = [];
  #updates = []; // those that wait to be shown; the first is being shown
  #move = null; // the one that has been sent, until the server has played or refused it
  #hasUnansweredChange = false;
  #socket = null;
  #redraw = () => this.forceUpdate();
  #standing = null;

  componentDidMount() {
    const { code, study } = this.props;
    if (!study) this.#standing = new Standing(code, this.#send, this.#redraw);
    this.#socket = new TableSocket(code, {
      onMessage: (message, isBack) => this.#hear(message, isBack),
      onDoubt: () => this.setState({ isInDoubt: true }),
    });
  }

  componentWillUnmount() {
    this.#socket.close();
  }

  render({ code, study }, { goodbye, isInDoubt }) {
    const table = this.#table;
    const heading = study?.heading ?? code;
    if (goodbye) return [topBar(heading), h("main.panels", this.#farewell())];
    const waits = this.#move ? " Your move will be sent then." : "";
    const offline = h("p.offline", { role: "status" }, isInDoubt && `Reconnecting…${waits}`);
    const buttons = Object.entries(SHEETS)
      .filter(([, { isInStudy }]) => isInStudy || !study)
      .map(([title, { icon }]) => iconButton(icon, title, () => this.setState({ sheet: title })));
    return [
      table && topBar(heading, { buttons, hasHome: !study }),
      table && (study?.banner ?? this.#standing?.content(table)),
      table && this.#main(),
      table && this.#sheet(),
      offline,
    ];
  }

  #main() {
    const [table, { server, study }, { acting, hint }] = [this.#table, this.props, this.state];
    if (!table.game) return h("main.panels", lobby(table, server, this.#send));
    return h(GAMES[table.kind].Board, {
      table,
      events: this.#events,
      acting,
      hint: hint?.turn === table.turn ? hint : null,
      isSending: this.#move !== null,
      next: study?.next ?? nextGame(table, server.games[table.kind], this.#send),
      send: this.#send,
      play: (move) => this.#play({ turn: table.turn, move }),
    });
  }

  #sheet() {
    const title = this.state.sheet;
    const close = () => this.setState({ sheet: null });
    const content = SHEETS[title]?.content({
      table: this.#table,
      newest: this.#updates.at(-1) ?? this.#table,
      events: this.#events,
      server: this.props.server,
      send: this.#send,
      redraw: this.#redraw,
      close,
    });
    return title && h(Sheet, { title, onClose: close }, content);
  }

  #farewell() {
    const { code, study } = this.props;
    const retry = !this.#table && !study && codeForm(() => sessionStorage[`sit:${code}`], code);
    return panel(this.state.goodbye, retry, h("a.button.wide", { href: "/" }, "Back to the start"));
  }

  #send = (type, fields = {}) => {
    toast("");
    this.#standing?.notice(type, fields, this.#table);
    if (this.#socket.send(type, fields)) this.#hasUnansweredChange = true;
    else this.#undo("There is no connection. Try again in a moment.");
  };

  /** A move names its turn, so it is safe to send again, and is kept until that turn is over. */
  #play(move) {
    this.#move = move;
    if (!this.#socket.send("move", move)) this.setState({ isInDoubt: true });
    this.#redraw();
  }

  #hear(message, isBack) {
    if (this.state.isInDoubt) this.setState({ isInDoubt: false });
    if (isBack && this.#table) this.#recover();
    this.#hasUnansweredChange = false;
    if (message.type === "table") this.#queue(message);
    else if (message.type === "hint") this.#showHint(message);
    else if (message.type === "refused") this.#refuse(message.text);
    else if (message.type === "goodbye") this.#leave(message.text);
  }

  async #recover() {
    if (this.#move) this.#play(this.#move);
    else if (this.#hasUnansweredChange)
      this.#undo("The connection dropped, so your last tap may not have counted.");
    this.#standing?.askForKey();
    // A server that was started again may offer other opponents.
    Object.assign(this.props.server, await fetchJson("/api/server").catch(() => ({})));
    this.#redraw();
  }

  async #queue(update) {
    if (this.#updates.push(update) > 1) return this.#redraw();
    while (this.#updates.length) {
      await this.#actOut(this.#updates[0]);
      this.#accept(this.#updates.shift());
    }
  }

  async #actOut({ kind, game, turn, seconds_an_ask: seconds }) {
    const before = this.#table?.game;
    if (!before || !game?.events.length || turn !== this.#table.turn + 1) return;
    if (before.mover === null || game.told !== before.told + before.events.length) return;
    const { events } = game;
    const isKeepingUp = !document.hidden && this.#updates.at(-1).turn - turn <= MOST_MOVES_BEHIND;
    const isActed = isKeepingUp && seconds > 0;
    say(inWords(events), isActed && inWords(events.filter(GAMES[kind].isPublic)));
    if (!isActed) return;
    this.setState({ acting: { events, seconds, isAnswered: false } });
    await pause(0.4 * seconds);
    this.setState({ acting: { events, seconds, isAnswered: true } });
    await pause(0.5 * seconds);
  }

  #accept(table) {
    const { game, seats, you, turn } = table;
    const [{ code, study }, before] = [this.props, this.#table];
    if (before?.game && !before.record && !game && !table.is_host && turn === before.turn)
      toast("The host has ended the game. It counts for nobody.", { isFault: false });
    if (turn !== before?.turn) this.#move = null;
    this.#table = table;
    this.#events = game ? [...this.#events.slice(0, game.told), ...game.events] : [];
    if (!study && you !== null && seats[you].name !== NO_NAME)
      localStorage.playerName = seats[you].name;
    const place = study?.heading ?? `${code} · ${this.props.server.games[table.kind].title}`;
    document.title = you !== null && game?.mover === you ? `Your turn! · ${place}` : place;
    this.#standing?.follow(table);
    this.setState({ acting: null });
  }

  #showHint(hint) {
    if (hint.turn !== this.#table.turn) return;
    say(`${hint.text} ${hint.reason}`.trim(), null);
    this.setState({ hint });
  }

  #refuse(reason) {
    this.#move = null;
    this.#undo(reason);
  }

  /** Say why, and put each control back as the server has it. */
  #undo(reason) {
    toast(reason);
    this.#redraw();
  }

  #leave(goodbye) {
    this.#socket.close();
    this.setState({ goodbye });
  }
}
