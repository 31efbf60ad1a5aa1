// The seats as a list, with what the host or a seat's own person may do to each.

import { button, select, selectRow } from "./controls.js";
import { art, Component, h } from "./elements.js";
import { face, nameTag, opponentLabel } from "./pieces.js";

export const isOpen = (seat) => !seat.is_person && !seat.bot;

/** Its properties are the `table`, what is `offered` in its game, `hasTeams` and `send`. */
export class SeatList extends Component {
  state = { moving: null }; // the face of a seat that is to change places with another

  render({ table, offered, hasTeams, send }) {
    const rows = table.seats.map((seat, number) => this.#row(seat, number));
    const isFull = table.seats.length + table.waiting.length >= offered.sizes.at(-1);
    const advice = [!isFull && table.why_no_room, ...Object.values(table.unfit)];
    return [
      hasTeams ? [0, 1].map((team) => this.#team(team, rows)) : h("ul.seat-list", rows),
      table.is_host && table.seats.filter(isOpen).length > 1 && this.#fillRow(),
      latecomers(table, send),
      table.is_host && advice.map((text) => text && h("p.aside", text)),
    ];
  }

  #team(team, rows) {
    const { you } = this.props.table;
    const isYours = team === (you ?? 0) % 2;
    const name = you === null ? `Team ${team + 1}` : isYours ? "Your team" : "The other team";
    const members = rows.filter((_, number) => number % 2 === team);
    const side = { "data-side": isYours ? "ours" : "theirs" };
    return h("div.line-up", side, h("h3", name), h("ul.seat-list", members));
  }

  #row(seat, number) {
    const { table, offered, hasTeams } = this.props;
    const isYours = number === table.you;
    const who = [nameTag(seat.name || "Open seat"), h("small", about(seat, isYours, offered))];
    return h(
      "li",
      { "data-open": isOpen(seat), "data-key": seat.face },
      face(seat.face),
      h("span.who", who),
      this.#control(seat, isYours),
      hasTeams && table.is_host && !table.game && this.#swapButton(seat, number),
    );
  }

  /** One tap picks a seat up, and one on the other team swaps the two. */
  #swapButton(seat, number) {
    const { table, send } = this.props;
    const from = table.seats.findIndex(({ face }) => face === this.state.moving);
    const isTarget = from >= 0 && from % 2 !== number % 2;
    const name = seat.name || `open seat ${seat.face + 1}`;
    const label = isTarget ? `Swap with ${name}` : `Move ${name} to the other team`;
    const onclick = () => {
      if (isTarget) send("swap", { face: this.state.moving, other: seat.face });
      this.setState({ moving: isTarget || from === number ? null : seat.face });
    };
    const marks = { "aria-pressed": `${from === number}`, "data-target": isTarget };
    return h("button.swap", { onclick, "aria-label": label, title: label, ...marks }, art("swap"));
  }

  #control(seat, isYours) {
    const { table, send } = this.props;
    const assign = (bot) => send("assign", { face: seat.face, bot });
    if (!table.game && seat.is_person && !seat.bot) {
      const vacate = () => send("vacate", { face: seat.face });
      const mayVacate = isYours || (table.is_host && !seat.is_opener);
      return mayVacate && button(isYours ? "Stand up" : "Remove", vacate, ".quiet");
    }
    if (!table.is_host)
      return isYours && seat.bot && button("Take my seat back", () => assign(null), ".quiet");
    const person =
      seat.is_person || !table.game ? [[null, seat.is_person ? seat.name : "A person"]] : [];
    return select({
      label: `Who plays seat ${seat.face + 1}`,
      choices: [...person, ...this.#bots()],
      value: seat.bot,
      onChange: assign,
    });
  }

  #fillRow() {
    const { table, send } = this.props;
    const onChange = (bot) =>
      table.seats.filter(isOpen).forEach(({ face }) => send("assign", { face, bot }));
    const choices = [[null, "People"], ...this.#bots()];
    return selectRow({ label: "Give all open seats to", choices, value: null, onChange });
  }

  #bots() {
    const { table, offered } = this.props;
    const fit = offered.opponents.filter(({ name }) => !Object.hasOwn(table.unfit, name));
    return fit.map(({ name, label }) => [name, `${label} bot`]);
  }
}

export function latecomers({ waiting, is_host }, send) {
  return waiting.map((name) => {
    const remove = is_host && button("Remove", () => send("dismiss", { name }), ".quiet");
    const words = h("p.aside", `${name} will join the next game.`);
    return h("div.row", { "data-key": name }, words, remove);
  });
}

function about(seat, isYours, offered) {
  const bot =
    seat.bot && `${opponentLabel(offered, seat.bot)} ${seat.is_person ? "stands in" : "bot"}`;
  return [isYours && "you", seat.is_host && "host", seat.is_away && "away", bot]
    .filter(Boolean)
    .join(", ");
}
