// A table's page. It shows the server's updates in order, and pauses to act out each ask.

import { fetchJson } from "./api.js";
import { Board } from "./board.js";
import { NO_NAME, panel, topBar } from "./controls.js";
import { fill, h, resetControls, toast } from "./dom.js";
import { codeForm } from "./home.js";
import { Link } from "./link.js";
import { lobby } from "./lobby.js";
import { inWords } from "./records.js";
import { Sheet } from "./sheet.js";
import { Standing } from "./standing.js";
import { sheetButtons } from "./table_sheets.js";
import { say } from "./voice.js";

const MOST_ASKS_BEHIND = 2;

export class TablePage {
  #table = null; // the one on the screen
  #events = [];
  #updates = []; // those that wait to be shown; the first is being shown
  #hasLeft = false;
  #hasUnansweredChange = false;
  #sheet = new Sheet();
  #offline = h("p.offline", { role: "status" });
  #send = (type, fields) => this.#command(type, fields);
  #board = new Board(this.#send, (ask) => this.#ask(ask));
  #standing = null;

  constructor(page, server, code) {
    Object.assign(this, { page, server, code });
    this.#standing = new Standing(code, this.#send, () => this.#draw());
    history.replaceState(null, "", `/t/${code}`);
    const now = () => [this.#table, this.#events];
    this.top = topBar(code, sheetButtons(this.#sheet, now, server, this.#send));
    this.link = new Link(code, {
      onMessage: (message, isBack) => this.#hear(message, isBack),
      onDoubt: () => this.#showDoubt(),
    });
    page.append(this.#offline);
  }

  #command(type, fields = {}) {
    toast("");
    this.#standing.notice(type, fields, this.#table);
    if (this.link.send(type, fields)) this.#hasUnansweredChange = true;
    else this.#undo("There is no connection. Try again in a moment.");
  }

  /** An ask names its turn, so it is safe to send again, and is kept until that turn is over. */
  #ask(ask) {
    if (!this.link.send("ask", ask) || this.#offline.hasChildNodes()) this.#showDoubt();
  }

  #showDoubt() {
    fill(this.#offline, "Reconnecting…", this.#board.ask && " Your ask will be sent then.");
  }

  /** A server that was started again may offer other opponents. */
  async #learnOpponents() {
    Object.assign(this.server, await fetchJson("/api/server").catch(() => ({})));
    if (this.#table && !this.#updates.length) this.#draw();
  }

  #hear(message, isBack) {
    this.#offline.replaceChildren();
    if (isBack && this.#table) this.#recover();
    this.#hasUnansweredChange = false;
    if (message.type === "table") this.#queue(message);
    else if (message.type === "hint") this.#board.showHint(message);
    else if (message.type === "refused") this.#refuse(message.text);
    else if (message.type === "goodbye") this.#leave(message.text);
  }

  #recover() {
    if (this.#board.ask) this.#ask(this.#board.ask);
    else if (this.#hasUnansweredChange)
      this.#undo("The connection dropped, so your last tap may not have counted.");
    this.#standing.askForKey();
    this.#learnOpponents();
  }

  async #queue(update) {
    if (this.#updates.push(update) > 1) return;
    while (this.#updates.length) {
      await this.#actOut(this.#updates[0]);
      this.#accept(this.#updates.shift());
    }
  }

  async #actOut({ game, turn, seconds_an_ask: seconds }) {
    if (!this.#table?.game || game?.events[0]?.kind !== "ask" || turn !== this.#table.turn + 1)
      return;
    if (game.told !== this.#events.length) return;
    // The rank of a secret draw must not be said where others can hear it.
    const heard = game.events.filter(({ kind }) => kind !== "draw" && kind !== "refill");
    const isKeepingUp = !document.hidden && this.#updates.at(-1).turn - turn <= MOST_ASKS_BEHIND;
    say(inWords(game.events), isKeepingUp && seconds > 0 && inWords(heard));
    if (isKeepingUp && seconds > 0) await this.#board.act(game.events, seconds);
  }

  #accept(table) {
    const { game, seats, you } = table;
    const wasInPlay = this.#table?.game && !this.#table.record;
    if (wasInPlay && !game && !table.is_host && table.turn === this.#table.turn)
      toast("The host has ended the game. It counts for nobody.", { isFault: false });
    this.#table = table;
    this.#events = game ? [...this.#events.slice(0, game.told), ...game.events] : [];
    if (you !== null && seats[you].name !== NO_NAME) localStorage.playerName = seats[you].name;
    this.#standing.follow(table);
    this.#draw();
  }

  #draw() {
    const table = this.#table;
    if (this.#hasLeft) return;
    document.title = table.game?.legal.length ? "Your turn! · Go Fish" : `${this.code} · Go Fish`;
    const main = table.game
      ? this.#board.element
      : h("main.panels", lobby(table, this.server, this.#send));
    fill(this.page, this.top, this.#standing.content(table), main, this.#offline);
    if (table.game) this.#board.show(table, this.#events);
    this.#sheet.refresh();
  }

  #refuse(reason) {
    this.#board.ask = null;
    this.#undo(reason);
  }

  /** Say why, and put each control back as the server has it. */
  #undo(reason) {
    toast(reason);
    resetControls();
    if (!this.#updates.length) this.#draw();
  }

  #leave(reason) {
    this.#hasLeft = true;
    this.#sheet.close();
    const home = h("a.button.wide", { href: "/" }, "Back to the start");
    const retry = !this.#table && codeForm(() => sessionStorage[`sit:${this.code}`], this.code);
    fill(this.page, topBar(this.code), h("main.panels", panel(reason, retry, home)));
  }
}
