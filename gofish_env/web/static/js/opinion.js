// A policy's probability for each move in one position, beside the move that was played.

import { h } from "./elements.js";
import { GAMES } from "./games.js";

const startsWith = (row, move) => move.every((part, place) => part === row[place]);
const percent = (probability) => `${(100 * probability).toFixed(1)}%`;

/** `next` is the event of the move that was played here, if there was one. */
export function opinionPanel(policy, { opinion, mover }, next, review) {
  if (mover === null) return null;
  const { names, trained_on, rules } = review;
  const { moveOf, moveWords } = GAMES[review.kind];
  const played = next && moveOf(next);
  const inWords = (move) => moveWords(move, names);
  const stated = played && opinion?.probabilities?.find((row) => startsWith(row, played));
  const silence =
    next && next.seat !== mover
      ? `${names[next.seat]} moves out of turn.`
      : "The seat that you are viewing cannot see this hand.";
  return h(
    "section.panel.opinion",
    h("h3", `${policy}, playing as ${names[mover]}`),
    trained_on && h("p.warning", `It was trained on ${trained_on}, but this is ${rules}.`),
    opinion?.has_diverged &&
      h("p.warning", "It would not have made an earlier move, so it remembers another."),
    played && h("p", `Next move: ${inWords(played)}`, stated && `, ${percent(stated.at(-1))}`, "."),
    opinion ? verdict(opinion, played, inWords) : h("p.aside", silence),
  );
}

function verdict({ probabilities, choice, legal }, played, inWords) {
  const isLegal = (row) => legal.some((move) => startsWith(row, move));
  if (!probabilities) {
    const fault = isLegal(choice) ? "" : ", which is illegal";
    return h("p", `It states no probabilities. Asked once, it chose ${inWords(choice)}${fault}.`);
  }
  const line = (row) => {
    const marks = [played && startsWith(row, played) && "played next", !isLegal(row) && "illegal"];
    const name = [inWords(row), marks.map((text) => text && h("mark", text))];
    const bar = h("meter", { value: row.at(-1), "aria-hidden": "true" });
    return h("tr", h("th", { scope: "row" }, name), h("td", bar), h("td", percent(row.at(-1))));
  };
  const lines = [...probabilities].sort((a, b) => b.at(-1) - a.at(-1)).map(line);
  return h("div.probabilities", { tabindex: 0 }, h("table", h("tbody", lines)));
}
