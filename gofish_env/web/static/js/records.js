// What a table keeps in writing: the log, the notes and the score pad.

import { bullets } from "./controls.js";
import { h } from "./dom.js";
import { endingOf } from "./stage.js";

/** Events in groups, each an ask and what came of it. Books in the deal make a group of their own. */
function byAsk(events) {
  const groups = [];
  for (const event of events) {
    if (event.kind === "ask" || !groups.length) groups.push([]);
    groups.at(-1).push(event);
  }
  return groups;
}

export const inWords = (events) => events.map(({ text }) => text).join(" ");

/** The newest comes first. */
export function logList(events) {
  if (!events.length) return h("p.aside", "Nothing has happened yet.");
  const line = (group) =>
    h("li", { "data-ending": group[0].kind === "ask" && endingOf(group) }, inWords(group));
  return h("ol.events", { reversed: true }, byAsk(events).reverse().map(line));
}

export function notesList(notes) {
  return notes && [h("h3", "What the table has heard"), bullets(notes.lines)];
}

export function scorePad(scores) {
  const byRank = ([, a], [, b]) => b.wins - a.wins || b.books - a.books;
  const rows = Object.entries(scores).sort(byRank).map(scoreRow);
  if (!rows.length) return h("p.aside", "No game has been finished at this table yet.");
  const heads = ["Score", "Games", "Wins", "Books"].map((text) => h("th", { scope: "col" }, text));
  return h("table.scores", h("thead", h("tr", heads)), h("tbody", rows));
}

function scoreRow([name, { games, wins, books }]) {
  return h("tr", h("th", { scope: "row" }, name), h("td", games), h("td", wins), h("td", books));
}
