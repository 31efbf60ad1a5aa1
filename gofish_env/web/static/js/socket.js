// A table's WebSocket. PartySocket reconnects it. This adds the pings that find a silent loss.

import ReconnectingWebSocket from "../vendor/partysocket-1.3.0/ws.js";
import { token } from "./api.js";

const PING_MS = 2_000;
const DOUBT_MS = 1_500; // The server answers every message, so silence is soon worth a word,
const PATIENCE_MS = 5_000; // and then counts as a loss.
const OPTIONS = { minReconnectionDelay: 250, maxReconnectionDelay: 3_000, maxEnqueuedMessages: 0 };

export class TableSocket {
  #socket;
  #pings = setInterval(() => this.send("ping"), PING_MS);
  #timers = [];
  #wasLost = false;

  /** `onMessage` is also told whether the message is the first since a loss. */
  constructor(code, { onMessage, onDoubt }) {
    const address = `${location.origin.replace("http", "ws")}/api/tables/${code}`;
    this.onDoubt = onDoubt;
    this.#socket = Object.assign(new ReconnectingWebSocket(address, null, OPTIONS), {
      onopen: () => this.send("hello", { token: token() }),
      onmessage: ({ data }) => {
        const isBack = this.#wasLost;
        this.#stopWaiting({ isLost: false });
        onMessage(JSON.parse(data), isBack);
      },
      onclose: () => {
        this.#stopWaiting({ isLost: true });
        onDoubt();
      },
    });
  }

  /** Returns whether there was a connection to send it on. */
  send(type, fields = {}) {
    const isSent = this.#socket.send(JSON.stringify({ type, ...fields }));
    if (isSent && !this.#timers.length)
      this.#timers = [
        setTimeout(this.onDoubt, DOUBT_MS),
        setTimeout(() => this.#socket.reconnect(), PATIENCE_MS),
      ];
    return isSent;
  }

  close() {
    clearInterval(this.#pings);
    this.#stopWaiting({ isLost: true });
    this.#socket.onclose = null;
    this.#socket.close();
  }

  #stopWaiting({ isLost }) {
    this.#timers.splice(0).forEach((timer) => clearTimeout(timer));
    this.#wasLost = isLost;
  }
}
