// A table between games: who sits where, how to join, and the host's choices.

import { button, nameForm, panel } from "./controls.js";
import { h } from "./dom.js";
import { isOpen, seatList } from "./seat_list.js";
import { optionRows, ruleRows, sizeRow } from "./settings.js";

export function lobby(table, server, send) {
  const hasRoom = table.seats.some(isOpen);
  const join = () => nameForm("Sit down", (name) => send("sit", { name }));
  return [
    table.you === null && hasRoom && panel("Join this table", join()),
    panel(
      "Players",
      table.is_host && sizeRow(table, send),
      seatList(table, server, send),
      start(table, send),
    ),
    panel("Invite", invitation(table, server)),
    table.is_host
      ? panel("Rules", ruleRows(table, server, send), optionRows(table, send))
      : panel(
          "Rules",
          h(
            "ul.rules",
            {},
            table.how_to_play.map((line) => h("li", {}, line)),
          ),
        ),
  ];
}

export function invitation({ code }, server) {
  const link = `${server.address}/t/${code}`;
  return h(
    "div.invitation",
    {},
    server.is_shared &&
      h("img", { src: `/api/tables/${code}/qr.svg`, alt: "The link, as a QR code" }),
    h("div", {}, h("p.code", {}, code), h("a", { href: link }, link)),
    !server.is_shared &&
      h(
        "p.aside",
        {},
        "Only this computer can join. For phones, start the server with ",
        h("code", {}, "gofish serve --lan"),
        ".",
      ),
  );
}

function start(table, send) {
  if (table.seats.some(isOpen)) {
    const advice = table.is_host ? " You can give an open seat to a bot." : "";
    return h("p.aside", {}, `Waiting for players.${advice}`);
  }
  if (!table.is_host) return h("p.aside", {}, "Waiting for the host to deal.");
  return button("Deal", () => send("deal"), ".wide");
}
