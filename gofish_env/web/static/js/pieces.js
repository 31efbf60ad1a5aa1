// Cards and faces. A rank has its own colour and a seat its own animal, for those who cannot read.

import { art, h } from "./dom.js";

export const SYMBOLS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
export const PLURALS =
  "aces twos threes fours fives sixes sevens eights nines tens jacks queens kings".split(" ");
const ANIMALS = ["fish", "turtle", "octopus", "crab", "whale", "starfish"];
const COURT = { J: "sail", Q: "heart", K: "crown" };

export function card(rank) {
  const picture = COURT[SYMBOLS[rank]];
  const pips = picture ? [picture] : Array(rank + 1).fill("pip");
  return h(
    "span.card",
    { "data-rank": rank, "aria-hidden": "true" },
    h("b", {}, SYMBOLS[rank]),
    h(
      "span.pips",
      { "data-count": pips.length },
      pips.map((name) => art(name, "pip")),
    ),
  );
}

export function cardBack() {
  return h("span.card.back", { "aria-hidden": "true" }, art("pip", "pip"));
}

/** Cards of one rank, fanned so that they can be counted. */
export function stack(rank, count) {
  return h(
    "span.stack",
    {},
    Array.from({ length: count }, () => card(rank)),
  );
}

/** A row of tiny cards, which a screen reader reads as one phrase. */
export function chips(ranks, meaning) {
  if (!ranks?.length) return null;
  const label = `${meaning}: ${ranks.map((rank) => SYMBOLS[rank]).join(", ")}`;
  return h(
    `span.chips.${meaning}`,
    { role: "img", "aria-label": label },
    ranks.map((rank) => h("span.chip", { "data-rank": rank }, SYMBOLS[rank])),
  );
}

export function face(number) {
  return h("span.face", { "data-face": number }, art(ANIMALS[number], "animal"));
}

export function opponentLabel(server, name) {
  return server.opponents.find((each) => each.name === name)?.label ?? name;
}
