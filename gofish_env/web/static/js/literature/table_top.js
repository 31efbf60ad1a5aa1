// What everyone sees of Literature: the teams with their sets, and the latest moves.

import { art, h, readAs } from "../elements.js";
import { face, nameTag, portrait } from "../pieces.js";
import { lastAsk } from "../records.js";
import { counted } from "../words.js";
import { cardName, setChip, tile } from "./cards.js";

const ICONS = { handed: "tick", caught: "cup", missed: "waves", wrong: "cross", passed: "arrow" };
const MOVES_AFTER_AN_ASK = 2;

export function endingOf([{ kind, hit }]) {
  if (kind === "ask") return hit ? "handed" : "missed";
  return kind === "hand_over" ? "passed" : hit ? "caught" : "wrong";
}

/** The viewer's team is the nearer one. `drawSeat` is given a seat's number. */
export function teams(game, viewer, drawSeat) {
  const ours = (viewer ?? 0) % 2;
  return [1 - ours, ours].map((team) => {
    const seats = [...game.hand_sizes.keys()].filter((seat) => seat % 2 === team);
    const won = game.won[team];
    const score = h("b.score", readAs(counted(won.length, "set")), won.length);
    return h(
      "section.team",
      { "data-side": team === ours ? "ours" : "theirs", "aria-label": game.teams[team] },
      h("header", h("h2", game.teams[team]), h("span.won", won.map(setChip)), score),
      h("div.players", { "data-count": seats.length }, seats.map(drawSeat)),
    );
  });
}

export function playerContent(seat, name, cards) {
  return [portrait(seat), h("span.about", nameTag(name), h("small", counted(cards, "card")))];
}

/** The last ask stays in view through the claims that follow it, as the rules of clubs have it. */
export function latestMoves(events, seats) {
  const [ask, ...since] = lastAsk(events);
  const moves = [ask, ...(ask ? since : events).slice(-MOVES_AFTER_AN_ASK)].filter(Boolean);
  return moves.map((event) => {
    const ending = endingOf([event]);
    const remark = event.remark && event === moves.at(-1) && h("small", event.remark);
    const picture = h("span.picture", { "aria-hidden": "true" }, scene(event, seats));
    const content = [picture, h("p", event.text), art(ICONS[ending]), remark];
    return h("div.move", { "data-ending": ending }, content);
  });
}

export function question(ask, seats) {
  const words = h("p", `${seats[ask.target].name}, do you have the ${cardName(ask.card)}?`);
  const picture = h("span.picture", { "aria-hidden": "true" }, scene(ask, seats));
  return h("div.move", { key: "asking", "data-ending": "asking" }, picture, words);
}

/** What else the table must know: sets that nobody won, and how near the limit on idle asks is. */
export function notices(game, limit) {
  const { cancelled, idle_asks: count } = game;
  const idle =
    count === limit
      ? `Idle asks are at their limit of ${limit}. Nobody may ask only to pass the turn.`
      : `Idle asks: ${count} of ${limit}.`;
  return [
    cancelled.length > 0 && h("p.notice", "Nobody won ", cancelled.map(setChip)),
    limit !== null && count > 0 && h("p.notice", { "data-applies": count === limit }, idle),
  ];
}

function scene({ seat, target, card, set }, seats) {
  const what = set !== null ? setChip(set) : card !== null && tile(card);
  return [face(seats[seat].face), what, target !== null && face(seats[target].face)];
}
