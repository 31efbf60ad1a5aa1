// The end of a game: who won, the score pad, and what comes next.

import { button } from "./controls.js";
import { art, counted, h } from "./dom.js";
import { face } from "./pieces.js";
import { inWords, scorePad } from "./records.js";
import { latecomers } from "./seat_list.js";
import { lastAsk } from "./stage.js";

export function ending(table, events, send) {
  const { game, seats, record, turn } = table;
  const winners = game.winners.map((number) => {
    const books = h("small", counted(game.books[number].length, "book"));
    return h("div.winner", art("crown", "crown"), face(seats[number].face), books);
  });
  const mine = seats[table.you];
  const takeBack = () => send("assign", { face: mine.face, bot: null });
  return h(
    "div.ending.panel",
    h("div.winners", winners),
    h("h2", { tabindex: -1 }, game.status),
    mine?.bot && button("Take my seat back", takeBack, ".wide"),
    h("p.last-ask", `${inWords(lastAsk(events))} `, h("b", game.why_it_ended)),
    latecomers(table, send),
    table.is_host
      ? button("Play again", () => send("deal", { turn }), ".wide")
      : h("p.aside", "The host can deal another game."),
    scorePad(table.scores),
    h(
      "div.actions",
      table.is_host && button("Change seats or rules", () => send("gather"), ".quiet"),
      h("a.button.quiet", { href: `/review/${record}` }, "Review"),
      h("a.button.quiet", { href: `/api/games/${record}`, download: true }, "Download"),
    ),
  );
}
