// The sheets that the buttons at the top of a table open.

import { button, switchRow } from "./controls.js";
import { h } from "./elements.js";
import { GAMES } from "./games.js";
import { invitation, seatList } from "./lobby.js";
import { logList, notesList, scorePad } from "./records.js";
import { optionRows } from "./settings.js";
import { readAloud } from "./voice.js";

/** By title, each one's icon, its content, and whether a study has it. */
export const SHEETS = {
  Log: { icon: "log", content: log, isInStudy: true },
  Score: { icon: "cup", content: score },
  "How to play": { icon: "help", content: help, isInStudy: true },
  Settings: { icon: "sliders", content: settings },
};

function log({ table, events }) {
  const { endingOf, notesHeading } = GAMES[table.kind];
  const notes = notesList(table.notes, notesHeading("you"));
  return [notes, h("h3", "So far"), logList(table, events, endingOf)];
}

function score({ table, server }) {
  return scorePad(table.scores, server.games[table.kind].points);
}

function help({ table }) {
  return GAMES[table.kind].howToPlay(table);
}

/** It shows the `newest` table, so that a change is not undone while a move is acted out. */
function settings({ newest: table, server, send, redraw, close }) {
  const abandon = () => {
    if (!confirm("End this game for everyone? It counts for nobody.")) return;
    close();
    send("gather", { abandon: true });
  };
  const closeTable = () =>
    confirm("Close this table for everyone? Its score pad, and a game in play, are lost.") &&
    send("close");
  const setReadAloud = (isOn) => {
    readAloud.set(isOn);
    redraw();
  };
  return [
    seatList(table, server, send),
    table.is_host && table.game && !table.record && button("End this game", abandon, ".quiet"),
    table.is_host && optionRows(table, send),
    readAloud.isPossible() &&
      switchRow("Read the game aloud on this device", readAloud.isOn(), setReadAloud),
    invitation(table, server),
    table.is_opener && button("Close this table", closeTable, ".quiet"),
  ];
}
