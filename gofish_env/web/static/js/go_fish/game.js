// Go Fish's part of the page. ../games.js says what each name is for.

import { named, numbers, range } from "../choices.js";
import { h } from "../elements.js";
import { lastAsk } from "../records.js";
import { chips, PLURALS, pond, seatContent } from "./cards.js";
import { answer } from "./stage.js";

export { GoFishBoard as Board } from "./board.js";
export { howToPlay } from "./how_to_play.js";
export { endingOf } from "./stage.js";

export const hasTeams = false;
export const isPublic = ({ kind }) => kind !== "draw" && kind !== "refill";
export const notesHeading = () => "What the table has heard";
export const moveOf = ({ target, rank }) => [target, rank];
export const moveWords = ([target, rank], names) => `${names[target]} for ${PLURALS[rank]}`;

export const presets = {
  standard: ["Standard"],
  quick: ["Quick: first hand out"],
  play_to_end: ["Play to end"],
  pairs: ["Pairs: for little ones"],
  authors: ["Authors: all cards dealt", 3],
};

const withPond = (table) => table.has_pond;
const AGAIN = named({ "Ask again": true, "The turn passes": false });
const REFILLS = named({ "At once": "immediate", "On its turn": "on_turn" });

export const houseRules = {
  num_ranks: ["Ranks in the deck", range(2, 13)],
  pond: ["Deal", named({ "Some cards": true, "All cards": false })],
  hand_size: ["Cards dealt", range(1, 12), (table) => table.rules.pond],
  book_size: ["A book is", named({ "Four cards": 4, "A pair": 2 })],
  give: ["Hand over", named({ "All of the rank": "all", "One card": "one" })],
  lucky_draw: ["If you draw what you asked for", AGAIN, withPond],
  refill: ["An empty hand draws", REFILLS, withPond],
  end: ["Play until", named({ "The last book": "all_books", "An empty hand": "first_out" })],
  max_asks: ["Most asks in a game", numbers(50, 100, 200, 500, 1000)],
};

export function position(step, seats, { has_pond }) {
  const players = seats.map((seat, number) =>
    h(
      "div.seat",
      { "aria-current": number === step.mover },
      seatContent(seat, number, step, step.hands[number] ? null : step.notes.known[number]),
      chips(step.hands[number], "holds"),
    ),
  );
  return [
    h("section.others", { "aria-label": "Players" }, players),
    h("section.stage", has_pond && pond(step.pond), answer(lastAsk(step.events), seats)),
  ];
}
