// Where this device stands at a table, when that needs saying, and what it can do about it.

import { button, nameForm, selectRow, textForm } from "./controls.js";
import { h } from "./elements.js";
import { toast } from "./toast.js";

const OPENER = "opener"; // in place of a seat's face, for an opener who has stood up
const NAMES = new Intl.Collator(undefined, { sensitivity: "accent", ignorePunctuation: true });

export class Standing {
  #namesake = null; // the face of a person who has the name that was typed
  #dismissedKey = null;
  #wasSeated = false;
  #isNewPage = true;

  constructor(code, send, redraw) {
    Object.assign(this, { code, send, redraw });
  }

  /** The face of the seat whose key has been asked for. It outlasts a reload. */
  get #claimed() {
    return JSON.parse(sessionStorage[`claim:${this.code}`] ?? "null");
  }

  set #claimed(face) {
    sessionStorage[`claim:${this.code}`] = JSON.stringify(face);
  }

  /** Someone who stands up by themselves is not told that they have lost their seat. */
  notice(command, { face }, { seats, you }) {
    if (command === "vacate" && face === seats[you]?.face)
      localStorage.removeItem(`sat:${this.code}`);
  }

  /** Note a seat once it is taken, and take one for the name that was typed with the code. */
  follow(table) {
    const isSeated = table.you !== null;
    if (isSeated && !this.#wasSeated) localStorage[`sat:${this.code}`] = true;
    if (!claimable(table).some(({ face }) => face === this.#claimed)) this.#claimed = null;
    if (isSeated) this.#namesake = null;
    if (this.#isNewPage) this.askForKey();
    [this.#wasSeated, this.#isNewPage] = [isSeated, false];
    const name = sessionStorage[`sit:${this.code}`];
    sessionStorage.removeItem(`sit:${this.code}`);
    if (name && !isSeated) this.#sit(name, table);
  }

  /** The server keeps its key until it is used. One that was started again makes another. */
  askForKey() {
    if (this.#claimed !== null) this.#sendClaim();
  }

  content(table) {
    const { you, is_host, is_opener, waits_as } = table;
    const leave = button("Do not wait", () => this.send("dismiss", { name: waits_as }));
    return [
      this.#keyBanner(table),
      is_host && !is_opener && banner("The host is away, so you are the host until they return."),
      waits_as && banner("You are watching this game, and will be dealt into the next.", leave),
      you === null && !waits_as && this.#visitorPanel(table),
    ];
  }

  #keyBanner({ key }) {
    if (key === null || key === this.#dismissedKey) return null;
    const dismiss = () => {
      this.#dismissedKey = key;
      this.redraw();
    };
    const text = `Another browser asks for your place. If it is yours, give it the key ${key}.`;
    return h("div.banner.pinned", { role: "status" }, h("p", text), button("OK", dismiss));
  }

  #sit(name, { seats }) {
    const namesake = seats.find((seat) => seat.is_person && !NAMES.compare(seat.name, name));
    this.#namesake = namesake?.face ?? null;
    if (namesake) this.redraw();
    else this.send("sit", { name });
  }

  #claim(face) {
    [this.#claimed, this.#namesake] = [face, null];
    this.askForKey();
    this.redraw();
  }

  #sendClaim(key) {
    this.send("claim", { face: this.#claimed === OPENER ? null : this.#claimed, key });
  }

  #visitorPanel(table) {
    const { game, seats, why_no_room } = table;
    const [heading, advice] = why_no_room
      ? ["No seat is free", why_no_room]
      : game
        ? ["The cards are dealt", "You can watch, and sit down for the next game."]
        : ["Join this table", "You are only watching until you sit down."];
    const loss = "The host has freed your seat, or it has moved to another browser. ";
    const wasRemoved = localStorage[`sat:${this.code}`];
    return h(
      "details.panel.visitor",
      { open: true },
      h("summary", wasRemoved ? "You have no seat now" : heading),
      h("p", wasRemoved && loss, advice),
      !why_no_room && nameForm("Sit down", (name) => this.#sit(name, table)),
      this.#namesakeQuestion(seats) ?? this.#claimForm(claimable(table)),
    );
  }

  #namesakeQuestion(seats) {
    const namesake = seats.find((seat) => seat.is_person && seat.face === this.#namesake);
    if (!namesake) return null;
    const deny = () => {
      this.#claim(null);
      toast("Add an initial, or choose another name.", { isFault: false });
    };
    const confirm = () => this.#claim(namesake.face);
    return [
      h("p", { role: "status" }, `${namesake.name} already has a seat here. Is that you?`),
      h("div.actions", button("Yes", confirm), button("No", deny, ".quiet")),
    ];
  }

  #claimForm(people) {
    const claimed = people.find(({ face }) => face === this.#claimed);
    const choices = [[null, "No"], ...people.map(({ face, name }) => [face, `I am ${name}`])];
    const label = "Already have a seat?";
    const onChange = (face) => this.#claim(face);
    const menu = selectRow({ label, choices, value: claimed?.face ?? null, onChange });
    if (!claimed) return people.length > 0 && menu;
    const where = `Its key is now on ${claimed.name}’s old page, and in the server’s terminal.`;
    const onSubmit = (key) => this.#sendClaim(key.replace(/\D/g, ""));
    const digits = { inputmode: "numeric", autocomplete: "off" };
    const form = textForm({ label: "Key", action: "Take my seat", onSubmit, ...digits });
    return [menu, h("p.aside", where), form];
  }
}

/** The people whose place this device could take over. */
function claimable({ seats, you, waits_as, is_opener, opener_stands }) {
  if (you !== null || waits_as) return [];
  const opener = opener_stands && !is_opener ? [{ face: OPENER, name: "the host" }] : [];
  return [...seats.filter((seat) => seat.is_person), ...opener];
}

function banner(text, ...controls) {
  return h("div.banner", { role: "status" }, h("p", text), controls);
}
