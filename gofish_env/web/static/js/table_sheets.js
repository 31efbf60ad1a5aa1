// The buttons at the top of a table, and the sheets that they open.

import { button, iconButton, switchRow } from "./controls.js";
import { h } from "./dom.js";
import { howToPlay } from "./how_to_play.js";
import { invitation } from "./lobby.js";
import { logList, notesList, scorePad } from "./records.js";
import { seatList } from "./seat_list.js";
import { optionRows } from "./settings.js";
import { readAloud } from "./voice.js";

/** `now` returns the table and its events, as they are on the screen. */
export function sheetButtons(sheet, now, server, send) {
  const opener = (icon, title, content) =>
    iconButton(icon, title, () => sheet.open(title, () => content(...now())));
  const log = ({ notes }, events) => [notesList(notes), h("h3", "So far"), logList(events)];
  const help = (table) => howToPlay(table.how_to_play, table.has_pond && table.rules.lucky_draw);
  return [
    opener("log", "Log", log),
    opener("cup", "Score", (table) => scorePad(table.scores)),
    opener("help", "How to play", help),
    opener("sliders", "Settings", (table) => settings(table, server, send, sheet)),
  ];
}

function settings(table, server, send, sheet) {
  const abandon = () => {
    if (!confirm("End this game for everyone? It counts for nobody.")) return;
    sheet.close();
    send("gather", { abandon: true });
  };
  const close = () =>
    confirm("Close this table for everyone? Its score pad, and a game in play, are lost.") &&
    send("close");
  return [
    seatList(table, server, send),
    table.is_host && table.game && !table.record && button("End this game", abandon, ".quiet"),
    table.is_host && optionRows(table, send),
    readAloud.isPossible() &&
      switchRow("Read the game aloud on this device", readAloud.isOn(), readAloud.set),
    invitation(table, server),
    table.is_opener && button("Close this table", close, ".quiet"),
  ];
}
