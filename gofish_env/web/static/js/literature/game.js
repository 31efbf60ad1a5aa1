// Literature's part of the page. ../games.js says what each name is for.

import { named, numbers } from "../choices.js";
import { bullets } from "../controls.js";
import { art, h } from "../elements.js";
import { face } from "../pieces.js";
import { Beliefs } from "./beliefs.js";
import { cardName, setName, tile } from "./cards.js";
import { latestMoves, notices, playerContent, teams } from "./table_top.js";

export { LiteratureBoard as Board } from "./board.js";
export { endingOf } from "./table_top.js";

export const hasTeams = true;
export const isPublic = () => true;
export const notesHeading = (name) => `What ${name} can work out`;

export const presets = {
  literature: ["Literature"],
  canadian_fish: ["Canadian Fish"],
  club: ["Club: claim at any time"],
};

const SETS = named({ Eight: 8, "Nine, with jokers": 9 });
const SHOWN = named({ "Who held the cards": true, "Only hand sizes": false });

export const houseRules = {
  num_sets: ["Sets", SETS, (table) => table.seats.length === 6],
  claim_when: ["Claim", named({ "On your turn": "own_turn", "At any time": "any_time" })],
  wrong_claim: ["A misnamed set goes to", named({ Nobody: "cancel", Opponents: "opponents" })],
  show_wrong_claims: ["A wrong claim shows", SHOWN],
  auto_claim: ["Sure sets are claimed", named({ "By the player": false, "For the player": true })],
  max_idle_asks: ["Limit on idle asks", [...numbers(0, 1, 2, 4, 8), [null, "No limit"]]],
  max_asks: ["Most asks in a game", numbers(200, 400, 1000)],
};

export function howToPlay({ how_to_play }) {
  const lesson = h("b", "Tap a card that you lack, then tap an opponent.");
  return [h("div.lesson", tile(42), art("arrow"), face(1), lesson), bullets(how_to_play)];
}

export function moveOf({ kind, target, card, set }) {
  return kind === "ask" ? [kind, target, card] : [kind, set ?? target];
}

export function moveWords([kind, number, card], names) {
  if (kind === "claim") return `a claim of the ${setName(number)}`;
  return kind === "ask" ? `${names[number]} for the ${cardName(card)}` : `over to ${names[number]}`;
}

export function position(step, seats, review, next) {
  const player = (number) =>
    h(
      "div.player",
      { "aria-current": number === step.mover },
      playerContent(seats[number], seats[number].name, step.hand_sizes[number]),
      step.hands[number] &&
        h(
          "span.tiles.holds",
          step.hands[number].map((card) => tile(card)),
        ),
    );
  return [
    h("section.talk", latestMoves(step.events, seats), notices(step, review.max_idle_asks)),
    teams(step, null, player),
    step.beliefs && h(Beliefs, { step, seats, next }),
  ];
}
