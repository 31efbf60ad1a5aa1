// Go Fish's cards. Each rank has its own colour and picture, for those who cannot read.

import { art, h, readAs } from "../elements.js";
import { nameTag, portrait } from "../pieces.js";
import { counted } from "../words.js";

export const SYMBOLS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
export const PLURALS =
  "aces twos threes fours fives sixes sevens eights nines tens jacks queens kings".split(" ");
const COURT = { J: "sail", Q: "heart", K: "crown" };

const copies = (count, make) => Array.from({ length: count }, make);

export function card(rank) {
  const picture = COURT[SYMBOLS[rank]];
  const pips = copies(picture ? 1 : rank + 1, () => art(picture ?? "pip", "pip"));
  const front = [h("b", SYMBOLS[rank]), h("span.pips", { "data-count": pips.length }, pips)];
  return h("span.card", { "data-rank": rank, "aria-hidden": "true" }, front);
}

export function cardBack() {
  return h("span.card.back", { "aria-hidden": "true" }, art("pip", "pip"));
}

/** Cards of one rank, fanned so that they can be counted. */
export function stack(rank, count) {
  const cards = copies(count, () => card(rank));
  return h("span.stack", cards);
}

/** A row of tiny cards. */
export function chips(ranks, meaning) {
  if (!ranks?.length) return null;
  const words = `${meaning}: ${ranks.map((rank) => SYMBOLS[rank]).join(", ")}`;
  const row = ranks.map((rank) => h("span.chip", { "data-rank": rank }, SYMBOLS[rank]));
  return h(`span.chips.${meaning}`, readAs(words), row);
}

export function pond(cards) {
  const floating = copies(Math.min(cards, 3), cardBack);
  return h("div.pond", readAs(`Pond: ${counted(cards, "card")}`), floating, h("b", cards));
}

/** A player as the others see them. */
export function seatContent(seat, number, game, known) {
  const cards = game.hand_sizes[number];
  return [
    portrait(seat),
    h("span.held", readAs(counted(cards, "card")), cardBack(), `× ${cards}`),
    nameTag(seat.name),
    chips(game.books[number], "books"),
    chips(known, "known"),
  ];
}
