// A table's WebSocket, which comes back by itself after a sleep, a lost network or a restart.

import { token } from "./api.js";

const PING_MS = 10_000;
const PATIENCE_MS = 5_000;
const LONGEST_WAIT_MS = 3_000;

export class Link {
  #socket = null;
  #failures = 0;
  #silence = null;
  #ended = false;

  constructor(code, { onMessage, onLost }) {
    this.address = `${location.origin.replace("http", "ws")}/api/tables/${code}`;
    this.onMessage = onMessage;
    this.onLost = onLost;
    this.#connect();
    setInterval(() => this.#ping(), PING_MS);
    document.addEventListener("visibilitychange", () => this.#ping());
    addEventListener("online", () => this.#ping());
  }

  /** Returns whether there was a connection to send it on. */
  send(type, fields = {}) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify({ type, ...fields }));
    return true;
  }

  #connect() {
    this.#socket = new WebSocket(this.address);
    this.#socket.onopen = () => this.send("hello", { token });
    this.#socket.onmessage = ({ data }) => this.#hear(JSON.parse(data));
    this.#socket.onclose = () => this.#drop();
    this.#expectAnswer();
  }

  #hear(message) {
    this.#stopWaiting();
    this.#failures = 0;
    this.#ended = message.type === "goodbye";
    this.onMessage(message);
  }

  /** A connection can die without closing, so silence after a ping counts as a loss. */
  #ping() {
    if (this.send("ping")) this.#expectAnswer();
  }

  #expectAnswer() {
    this.#silence ??= setTimeout(() => this.#drop(), PATIENCE_MS);
  }

  #stopWaiting() {
    clearTimeout(this.#silence);
    this.#silence = null;
  }

  #drop() {
    this.#stopWaiting();
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    if (this.#ended) return;
    this.onLost();
    setTimeout(() => this.#connect(), Math.min(250 * 2 ** this.#failures++, LONGEST_WAIT_MS));
  }
}
