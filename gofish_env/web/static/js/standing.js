// Where this device stands at a table, when that needs saying, and what it can do about it.

import { button, nameForm, selectRow, textForm } from "./controls.js";
import { h } from "./dom.js";
import { isOpen } from "./seat_list.js";

const MOST_SEATS = 6;

export class Standing {
  #claimed = null; // the face of the seat whose key has been asked for
  #dismissedKey = null;
  #wasSeated = false;

  constructor(send, redraw) {
    Object.assign(this, { send, redraw });
  }

  /** Someone who stands up by themselves is not told that they have lost their seat. */
  notice(command, { face }, { code, seats, you }) {
    if (command === "vacate" && face === seats[you]?.face) localStorage.removeItem(`sat:${code}`);
  }

  /** Note a seat once it is taken, and take one for the name that was typed with the code. */
  follow({ code, you }) {
    if (you !== null && !this.#wasSeated) localStorage[`sat:${code}`] = true;
    if (you !== null) this.#claimed = null;
    this.#wasSeated = you !== null;
    const name = sessionStorage[`sit:${code}`];
    sessionStorage.removeItem(`sit:${code}`);
    if (name && you === null) this.send("sit", { name });
  }

  content(table) {
    const { you, key, is_host, is_opener, is_waiting } = table;
    if (is_waiting) return banner("You are watching this game, and will be dealt into the next.");
    if (you === null) return this.#visitorPanel(table);
    const dismiss = () => {
      this.#dismissedKey = key;
      this.redraw();
    };
    return [
      is_host && !is_opener && banner("The host is away, so you are the host until they return."),
      key !== null &&
        key !== this.#dismissedKey &&
        banner(
          `Another browser asks for your seat. If it is yours, give it the key ${key}.`,
          button("OK", dismiss),
        ),
    ];
  }

  #visitorPanel({ code, game, seats, waiting }) {
    const hasRoom = seats.length + waiting.length < MOST_SEATS || seats.some(isOpen);
    const [heading, advice] = !hasRoom
      ? ["This table is full", "You can watch, or ask the host to free a seat between games."]
      : game
        ? ["The cards are dealt", "You can watch, and sit down for the next game."]
        : ["Join this table", "You are only watching until you sit down."];
    const loss = "The host has freed your seat, or it has moved to another browser. ";
    const wasRemoved = localStorage[`sat:${code}`];
    return h(
      "details.panel.visitor",
      { open: true },
      h("summary", wasRemoved ? "You have no seat now" : heading),
      h("p", wasRemoved && loss, advice),
      hasRoom && nameForm("Sit down", (name) => this.send("sit", { name })),
      this.#claimForm(seats.filter((seat) => seat.is_person)),
    );
  }

  #claimForm(people) {
    const claimed = people.find(({ face }) => face === this.#claimed);
    const onChange = (face) => {
      this.#claimed = face;
      if (face !== null) this.send("claim", { face });
      this.redraw();
    };
    const choices = [[null, "No"], ...people.map(({ face, name }) => [face, `I am ${name}`])];
    const label = "Already have a seat?";
    const menu = selectRow({ label, choices, value: claimed?.face ?? null, onChange });
    if (!claimed) return people.length > 0 && menu;
    const where = `Its key is now on ${claimed.name}’s old page, and in the server’s terminal.`;
    const onSubmit = (key) =>
      this.send("claim", { face: claimed.face, key: key.replace(/\D/g, "") });
    const digits = { inputmode: "numeric", autocomplete: "off" };
    const form = textForm({ label: "Key", action: "Take my seat", onSubmit, ...digits });
    return [menu, h("p.aside", where), form];
  }
}

function banner(text, ...controls) {
  return h("div.banner", { role: "status" }, h("p", text), controls);
}
