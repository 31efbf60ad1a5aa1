// The seats as a list, with what the host or a seat's own person may do to each.

import { button, select } from "./controls.js";
import { h } from "./dom.js";
import { face, opponentLabel } from "./pieces.js";

const SHORT_DECK =
  "Nobody else can sit down until you deal fewer cards, or put more ranks in the deck.";

export const isOpen = (seat) => !seat.is_person && !seat.bot;

export function seatList(table, server, send) {
  const rows = table.seats.map((seat, number) => {
    const isYours = number === table.you;
    const who = [h("b", seat.name || "Open seat"), h("small", about(seat, isYours, server))];
    const row = [face(seat.face), h("span.who", who), control(table, seat, isYours, server, send)];
    return h("li", { "data-open": isOpen(seat), "data-key": seat.face }, row);
  });
  return [
    h("ul.seat-list", rows),
    latecomers(table, send),
    table.is_host && table.deck_is_short && h("p.aside", SHORT_DECK),
  ];
}

export function latecomers({ waiting, is_host }, send) {
  return waiting.map((name) => {
    const remove = is_host && button("Remove", () => send("dismiss", { name }), ".quiet");
    const words = h("p.aside", `${name} will join the next game.`);
    return h("div.row", { "data-key": name }, words, remove);
  });
}

function about(seat, isYours, server) {
  const bot =
    seat.bot && `${opponentLabel(server, seat.bot)} ${seat.is_person ? "stands in" : "bot"}`;
  return [isYours && "you", seat.is_host && "host", seat.is_away && "away", bot]
    .filter(Boolean)
    .join(", ");
}

function control(table, seat, isYours, server, send) {
  const assign = (bot) => send("assign", { face: seat.face, bot });
  if (!table.game && seat.is_person && !seat.bot) {
    const vacate = () => send("vacate", { face: seat.face });
    const mayVacate = isYours || (table.is_host && !seat.is_opener);
    return mayVacate && button(isYours ? "Stand up" : "Remove", vacate, ".quiet");
  }
  if (!table.is_host)
    return isYours && seat.bot && button("Take my seat back", () => assign(null), ".quiet");
  const bots = server.opponents.map(({ name, label }) => [name, `${label} bot`]);
  const person =
    seat.is_person || !table.game ? [[null, seat.is_person ? seat.name : "A person"]] : [];
  return select({
    label: `Who plays seat ${seat.face + 1}`,
    choices: [...person, ...bots],
    value: seat.bot,
    onChange: assign,
  });
}
