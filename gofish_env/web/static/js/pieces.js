// Cards and faces. A rank has its own colour and a seat its own animal, for those who cannot read.

import { art, counted, h } from "./dom.js";

export const SYMBOLS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
export const PLURALS =
  "aces twos threes fours fives sixes sevens eights nines tens jacks queens kings".split(" ");
const ANIMALS = ["fish", "turtle", "octopus", "crab", "whale", "starfish"];
const COURT = { J: "sail", Q: "heart", K: "crown" };

/** The attributes of a picture that a screen reader reads as these words. */
const readAs = (words) => ({ role: "img", "aria-label": words });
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
  const [icon, state] = seat.bot ? ["robot", "bot"] : seat.is_away ? ["asleep", "away"] : [];
  const cards = game.hand_sizes[number];
  return [
    h("span.portrait", face(seat.face), state && h("span.state", readAs(state), art(icon))),
    h("span.held", readAs(counted(cards, "card")), cardBack(), `× ${cards}`),
    h("b.name", { dir: "auto" }, seat.name),
    chips(game.books[number], "books"),
    chips(known, "known"),
  ];
}

export function face(number) {
  return h("span.face", { "data-face": number }, art(ANIMALS[number], "animal"));
}

export function opponentLabel(server, name) {
  return server.opponents.find((each) => each.name === name)?.label ?? name;
}
