// A player as the others see them, and the pond. A game and a review both use these.

import { art, counted, h } from "./dom.js";
import { cardBack, chips, face } from "./pieces.js";

/** The seats other than the viewer's, from the one to their left. */
export function othersFrom(you, count) {
  const all = Array.from({ length: count }, (_, places) => ((you ?? 0) + places) % count);
  return you === null ? all : all.slice(1);
}

export function seatContent(seat, number, game, known) {
  const state = seat.bot ? ["robot", "bot"] : seat.is_away && ["asleep", "away"];
  const cards = game.hand_sizes[number];
  return [
    h(
      "span.portrait",
      {},
      face(seat.face),
      state && h("span.state", { role: "img", "aria-label": state[1] }, art(state[0])),
    ),
    h("span.held", { role: "img", "aria-label": counted(cards, "card") }, cardBack(), `× ${cards}`),
    h("b.name", { dir: "auto" }, seat.name),
    chips(game.books[number], "books"),
    chips(known, "known"),
  ];
}

export function pond(cards) {
  const floating = Array.from({ length: Math.min(cards, 3) }, () => cardBack());
  return h(
    "div.pond",
    { role: "img", "aria-label": `Pond: ${counted(cards, "card")}` },
    floating,
    h("b", {}, `${cards}`),
  );
}
