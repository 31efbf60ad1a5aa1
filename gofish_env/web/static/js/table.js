// A table's page. It shows the server's updates in order, and pauses to act out each ask.

import { fetchJson } from "./api.js";
import { Board } from "./board.js";
import { NO_NAME, panel, topBar } from "./controls.js";
import { fill, h, toast } from "./dom.js";
import { Link } from "./link.js";
import { lobby } from "./lobby.js";
import { inWords } from "./records.js";
import { Sheet } from "./sheet.js";
import { sheetButtons } from "./table_sheets.js";
import { say } from "./voice.js";

const MOST_ASKS_BEHIND = 2;

export class TablePage {
  #table = null; // the one on the screen
  #events = [];
  #updates = []; // those that wait to be shown; the first is being shown
  #hasLeft = false;
  #sheet = new Sheet();
  #offline = h("p.offline", { role: "status" }, "Connecting…");
  #lobby = h("main.panels");
  #send = (type, fields) => this.#command(type, fields);
  #board = new Board(this.#send);

  constructor(page, server, code) {
    Object.assign(this, { page, server, code });
    const now = () => ({ table: this.#table, events: this.#events });
    this.top = topBar(code, sheetButtons(this.#sheet, now, server, this.#send));
    this.link = new Link(code, {
      onMessage: (message) => this.#hear(message),
      onLost: () => fill(this.#offline, "Reconnecting…"),
    });
    fill(page, this.#offline);
  }

  /** A control gives only what it changes. The rest comes from the table on the screen. */
  #command(type, fields = {}) {
    const { turn, setup, options } = this.#table;
    const whole = {
      ask: { ...fields, turn },
      deal: { turn },
      arrange: { setup: { ...setup, ...fields.setup } },
      allow: { options: { ...options, ...fields.options } },
    };
    document.getElementById("toast").replaceChildren();
    const isSent = this.link.send(type, whole[type] ?? fields);
    if (!isSent) this.#undo("There is no connection. Try again in a moment.");
    return isSent;
  }

  /** A server that was started again may offer other opponents. */
  async #learnOpponents() {
    Object.assign(this.server, await fetchJson("/api/server").catch(() => ({})));
    if (this.#table && !this.#updates.length) this.#draw();
  }

  #hear(message) {
    if (this.#table && this.#offline.hasChildNodes()) this.#learnOpponents();
    this.#offline.replaceChildren();
    if (message.type === "table") this.#queue(message);
    else if (message.type === "hint") this.#board.showHint(message);
    else if (message.type === "refused") this.#undo(message.text);
    else if (message.type === "goodbye") this.#leave(message.text);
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
    this.#table = table;
    this.#events = game ? [...this.#events.slice(0, game.told), ...game.events] : [];
    if (you !== null && seats[you].name !== NO_NAME) localStorage.playerName = seats[you].name;
    this.#draw();
  }

  #draw() {
    const table = this.#table;
    if (this.#hasLeft) return;
    document.title = table.game?.legal.length ? "Your turn! · Go Fish" : `${this.code} · Go Fish`;
    fill(this.page, this.top, this.#offline, table.game ? this.#board.element : this.#lobby);
    if (table.game) this.#board.show(table, this.#events);
    else this.#drawLobby();
    this.#sheet.refresh();
  }

  #drawLobby() {
    const panels = h("div", {}, lobby(this.#table, this.server, this.#send));
    if (this.#lobby.querySelector("details")?.open)
      panels.querySelector("details")?.setAttribute("open", "");
    fill(this.#lobby, [...panels.children]);
  }

  /** Say why, and put each control back as the server has it. */
  #undo(reason) {
    toast(reason);
    for (const option of document.querySelectorAll("option"))
      option.selected = option.defaultSelected;
    for (const box of document.querySelectorAll("[type=checkbox]"))
      box.checked = box.defaultChecked;
    if (!this.#updates.length) this.#draw();
  }

  #leave(reason) {
    this.#hasLeft = true;
    this.#sheet.close();
    const home = h("a.button.wide", { href: "/" }, "Back to the start");
    fill(this.page, topBar(this.code), h("main.panels", {}, panel(reason, home)));
  }
}
