// A table between games: who sits where, how to join, and the host's choices.

import { bullets, button, panel } from "./controls.js";
import { h } from "./elements.js";
import { GAMES } from "./games.js";
import { isOpen, SeatList } from "./seat_list.js";
import { optionRows, ruleRows, sizeRow } from "./settings.js";
import { toast } from "./toast.js";

export function lobby(table, server, send) {
  const offered = server.games[table.kind];
  return [
    panel(
      `${offered.title}: players`,
      table.is_host && sizeRow(table, offered, send),
      seatList(table, server, send),
      start(table, send),
    ),
    panel("Invite", invitation(table, server)),
    table.is_host
      ? panel("Rules", ruleRows(table, offered, send), optionRows(table, send))
      : panel("Rules", bullets(table.how_to_play)),
  ];
}

export function seatList(table, server, send) {
  const [offered, { hasTeams }] = [server.games[table.kind], GAMES[table.kind]];
  return h(SeatList, { table, offered, hasTeams, send });
}

export function invitation({ code }, server) {
  const link = `${server.is_shared ? server.address : location.origin}/t/${code}`;
  const words = h("div", h("p.code", code), h("a", { href: link, onclick: copyLink }, link));
  const picture = { src: `/api/tables/${code}/qr.svg`, alt: "The link, as a QR code" };
  if (server.is_shared) return h("div.invitation", h("img", picture), words);
  const advice = "Only this computer can join. For phones, start the server with ";
  return h("div.invitation", words, h("p.aside", advice, h("code", "gofish serve --lan"), "."));
}

/** Whoever sees the link is here already, perhaps under another name of the server. */
function copyLink(event) {
  event.preventDefault();
  getSelection().selectAllChildren(event.target);
  // Plain HTTP has no `navigator.clipboard`.
  if (document.execCommand("copy")) toast("The link is copied.", { isFault: false });
}

function start(table, send) {
  if (table.seats.some(isOpen)) {
    const advice = table.is_host ? " You can give an open seat to a bot, or have fewer seats." : "";
    return h("p.aside", `Waiting for players.${advice}`);
  }
  if (!table.is_host) return h("p.aside", "Waiting for the host to deal.");
  return button("Deal", () => send("deal", { turn: table.turn }), ".wide");
}
