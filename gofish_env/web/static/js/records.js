// What a table keeps in writing: the log, the notes and the score pad.

import { bullets } from "./controls.js";
import { h } from "./elements.js";
import { capitalised } from "./words.js";

const MOVES = ["ask", "claim", "hand_over"];

/** Events in groups, each a move and what came of it. Books in a deal make a group of their own. */
export function byMove(events) {
  const groups = [];
  for (const event of events) {
    if (MOVES.includes(event.kind) || !groups.length) groups.push([]);
    groups.at(-1).push(event);
  }
  return groups;
}

/** The last ask in these events, and all that followed it. Empty if there is none. */
export function lastAsk(events) {
  const start = events.findLastIndex(({ kind }) => kind === "ask");
  return start < 0 ? [] : events.slice(start);
}

export function inWords(events) {
  return events.flatMap(({ text, remark }) => (remark ? [text, remark] : text)).join(" ");
}

/** The newest comes first. `endingOf` gives each move its colour. */
export function logList({ options }, events, endingOf) {
  if (!options.log) return h("p.aside", "The log is closed. This table plays from memory.");
  if (!events.length) return h("p.aside", "Nothing has happened yet.");
  const line = (group, key) => h("li", { key, "data-ending": endingOf(group) }, inWords(group));
  return h("ol.events", { reversed: true }, byMove(events).map(line).reverse());
}

export function notesList(notes, heading) {
  return notes && [h("h3", heading), bullets(notes.lines)];
}

/** `points` is what the game counts, as in "books". */
export function scorePad(scores, points) {
  const byRank = ([, a], [, b]) => b.wins - a.wins || b.books - a.books;
  const rows = Object.entries(scores).sort(byRank).map(scoreRow);
  if (!rows.length) return h("p.aside", "No game has been finished at this table yet.");
  const titles = ["Score", "Games", "Wins", capitalised(points)];
  const heads = titles.map((text) => h("th", { scope: "col" }, text));
  return h("table.scores", h("thead", h("tr", heads)), h("tbody", rows));
}

function scoreRow([name, { games, wins, books }]) {
  return h("tr", h("th", { scope: "row" }, name), h("td", games), h("td", wins), h("td", books));
}
