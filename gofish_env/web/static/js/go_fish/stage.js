// The middle of the table, where each ask is acted out: the question, and then how it ended.

import { art, h } from "../elements.js";
import { face } from "../pieces.js";
import { card, cardBack, PLURALS, stack } from "./cards.js";

export const ENDINGS = {
  handed: { icon: "tick", shout: "Here you go!", meaning: "They had it, and you get it." },
  caught: {
    icon: "hook",
    shout: "A catch!",
    meaning: "You drew the very card that you asked for.",
  },
  missed: { icon: "waves", shout: "Go fish!", meaning: "No luck this time." },
};

export function endingOf([ask, next]) {
  if (ask.kind !== "ask") return null;
  if (ask.count) return "handed";
  return next?.kind === "catch" ? "caught" : "missed";
}

export function question([ask], seats) {
  const words = `${seats[ask.target].name}, any ${PLURALS[ask.rank]}?`;
  return h("div.act", { "data-ending": "asking" }, asking(ask, seats), h("b.shout", words));
}

export function answer(events, seats) {
  if (!events.length)
    return h("div.act", { "data-ending": "none" }, h("b.shout", "Let’s go fishing!"));
  const ending = endingOf(events);
  const books = events.filter(({ kind }) => kind === "book");
  return h(
    "div.act",
    { "data-ending": ending },
    asking(events[0], seats),
    h(
      "div.outcome",
      art(ENDINGS[ending].icon),
      h("b.shout", ENDINGS[ending].shout),
      gained(events),
    ),
    books.map(({ rank, count }) => h("div.new-book", stack(rank, count), "Book!")),
  );
}

/** The cards that the asker got. One from the pond is face down, unless this viewer saw it. */
export function gained([ask, next]) {
  if (ask.count) return stack(ask.rank, ask.count);
  if (next?.kind !== "catch" && next?.kind !== "draw") return null;
  return next.rank === null ? cardBack() : card(next.rank);
}

function asking({ seat, target, rank }, seats) {
  const wish = h("span.wish", card(rank), h("b", "?"));
  return h("div.asking", face(seats[seat].face), wish, art("arrow"), face(seats[target].face));
}
