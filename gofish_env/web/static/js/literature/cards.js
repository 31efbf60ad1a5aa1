// Literature's cards and sets. Card `6 * set + place` is in that set, as on the server.

import { h, readAs } from "../elements.js";

const RANKS = "2 3 4 5 6 7 9 10 J Q K A".split(" ");
const SPOKEN = { J: "jack", Q: "queen", K: "king", A: "ace" };
const SUITS = ["clubs", "diamonds", "hearts", "spades"];
const SIGNS = ["♣", "♦", "♥", "♠"].map((sign) => `${sign}\ufe0e`); // as text, and not as emoji
const [NINTH_SET, EIGHTS, JOKERS] = [8, 48, 52];

export const setOf = (card) => Math.floor(card / 6);
export const cardsOf = (set) => Array.from({ length: 6 }, (_, place) => 6 * set + place);

/** A joker takes the colour of the hearts or of the spades. */
function partsOf(card) {
  if (card >= JOKERS) return { rank: null, suit: 2 + card - JOKERS };
  if (card >= EIGHTS) return { rank: "8", suit: card - EIGHTS };
  return { rank: RANKS[card % 12], suit: Math.floor(card / 12) };
}

export function cardName(card) {
  if (card >= JOKERS) return card === JOKERS ? "red joker" : "black joker";
  const { rank, suit } = partsOf(card);
  return `${SPOKEN[rank] ?? rank} of ${SUITS[suit]}`;
}

export function setName(set) {
  return set === NINTH_SET ? "eights and jokers" : `${set % 2 ? "high" : "low"} ${SUITS[set >> 1]}`;
}

/** A card, as an element of this `type`. `more` goes inside it. */
export function tile(card, type = "span", properties = readAs(cardName(card)), more = null) {
  const { rank, suit } = partsOf(card);
  const front = rank ? rank + SIGNS[suit] : h("span.joker", cardName(card).replace(" ", "\n"));
  return h(`${type}.tile`, { "data-suit": SUITS[suit], ...properties }, front, more);
}

export function setChip(set) {
  const text = set === NINTH_SET ? "8s ★" : `${set % 2 ? "9–A" : "2–7"}${SIGNS[set >> 1]}`;
  return h("span.set-chip", { "data-suit": SUITS[set >> 1], ...readAs(setName(set)) }, text);
}
