// A table's WebSocket, which comes back by itself after a sleep, a lost network or a restart.

import { token } from "./api.js";

const PING_MS = 2_000;
const DOUBT_MS = 1_500; // The server answers every message, so silence is soon worth a word,
const PATIENCE_MS = 5_000; // and then counts as a loss.
const LONGEST_WAIT_MS = 3_000;

export class Link {
  #socket = null;
  #failures = 0;
  #timers = [];
  #ended = false;

  /** `onMessage` is also told whether the message is the first since a loss. */
  constructor(code, { onMessage, onDoubt }) {
    this.address = `${location.origin.replace("http", "ws")}/api/tables/${code}`;
    this.onMessage = onMessage;
    this.onDoubt = onDoubt;
    this.#connect();
    const ping = () => this.send("ping");
    setInterval(ping, PING_MS);
    document.addEventListener("visibilitychange", ping);
    addEventListener("online", ping);
  }

  /** Returns whether there was a connection to send it on. */
  send(type, fields = {}) {
    if (this.#socket.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify({ type, ...fields }));
    this.#expectAnswer();
    return true;
  }

  #connect() {
    this.#socket = new WebSocket(this.address);
    this.#socket.onopen = () => this.send("hello", { token: token() });
    this.#socket.onmessage = ({ data }) => this.#hear(JSON.parse(data));
    this.#socket.onclose = () => this.#drop();
    this.#expectAnswer();
  }

  #hear(message) {
    const isBack = this.#failures > 0;
    this.#stopWaiting();
    this.#failures = 0;
    this.#ended = message.type === "goodbye";
    this.onMessage(message, isBack);
  }

  #expectAnswer() {
    if (this.#timers.length) return;
    this.#timers = [
      setTimeout(this.onDoubt, DOUBT_MS),
      setTimeout(() => this.#drop(), PATIENCE_MS),
    ];
  }

  #stopWaiting() {
    this.#timers.splice(0).forEach((timer) => clearTimeout(timer));
  }

  #drop() {
    this.#stopWaiting();
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    if (this.#ended) return;
    this.onDoubt();
    setTimeout(() => this.#connect(), Math.min(250 * 2 ** this.#failures++, LONGEST_WAIT_MS));
  }
}
