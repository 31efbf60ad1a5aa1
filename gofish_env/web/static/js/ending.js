// The end of a game: who won, and what comes next.

import { button } from "./controls.js";
import { art, h } from "./elements.js";
import { face } from "./pieces.js";
import { byMove, inWords, scorePad } from "./records.js";
import { latecomers } from "./seat_list.js";

/** `caption` gives the words under a winner, and `next` comes below. */
export function ending({ game, seats }, events, caption, next) {
  const winner = (seat) =>
    h("div.winner", art("crown", "crown"), face(seats[seat].face), h("small", caption(seat)));
  return h(
    "div.ending.panel",
    h("div.winners", game.winners.map(winner)),
    h("h2", { tabindex: -1 }, game.status),
    h("p.last-ask", `${inWords(byMove(events).at(-1) ?? [])} `, h("b", game.why_it_ended)),
    next,
  );
}

export function nextGame(table, offered, send) {
  const { record, turn } = table;
  const mine = table.seats[table.you];
  const takeBack = () => send("assign", { face: mine.face, bot: null });
  return [
    mine?.bot && button("Take my seat back", takeBack, ".wide"),
    latecomers(table, send),
    table.is_host
      ? button("Play again", () => send("deal", { turn }), ".wide")
      : h("p.aside", "The host can deal another game."),
    scorePad(table.scores, offered.points),
    h(
      "div.actions",
      table.is_host && button("Change seats or rules", () => send("gather"), ".quiet"),
      h("a.button.quiet", { href: `/review/${record}` }, "Review"),
      h("a.button.quiet", { href: `/api/games/${record}`, download: "" }, "Download"),
    ),
  ];
}
