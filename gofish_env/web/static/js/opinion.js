// A policy's probability for each ask in one position, beside the ask that was played.

import { h } from "./dom.js";
import { PLURALS } from "./pieces.js";

const isSame = (one, other) => one[0] === other[0] && one[1] === other[1];
const percent = (probability) => `${(100 * probability).toFixed(1)}%`;

/** `next` is the event of the ask that was played here, if there was one. */
export function opinionPanel(policy, { opinion, mover }, next, { names, trained_on, rules }) {
  if (mover === null) return null;
  const played = next && [next.target, next.rank];
  const inWords = ([target, rank]) => `${names[target]} for ${PLURALS[rank]}`;
  const stated = played && opinion?.probabilities?.find((ask) => isSame(ask, played));
  return h(
    "section.panel.opinion",
    h("h3", `${policy}, playing as ${names[mover]}`),
    trained_on && h("p.warning", `It was trained on ${trained_on}, but this is ${rules}.`),
    opinion?.has_diverged &&
      h("p.warning", "It would not have made an earlier ask, so it remembers another."),
    played && h("p", `Next ask: ${inWords(played)}`, stated && `, ${percent(stated[2])}`, "."),
    opinion
      ? verdict(opinion, played, inWords)
      : h("p.aside", "The seat that you are viewing cannot see this hand."),
  );
}

function verdict({ probabilities, choice, legal }, played, inWords) {
  const isLegal = (ask) => legal.some((each) => isSame(each, ask));
  if (!probabilities) {
    const fault = isLegal(choice) ? "" : ", which is illegal";
    return h("p", `It states no probabilities. Asked once, it chose ${inWords(choice)}${fault}.`);
  }
  const row = (ask) => {
    const marks = [played && isSame(ask, played) && "played next", !isLegal(ask) && "illegal"];
    const name = [inWords(ask), marks.map((text) => text && h("mark", text))];
    const bar = h("meter", { value: ask[2], "aria-hidden": "true" });
    return h("tr", h("th", { scope: "row" }, name), h("td", bar), h("td", percent(ask[2])));
  };
  const rows = [...probabilities].sort((a, b) => b[2] - a[2]).map(row);
  return h("div.probabilities", { tabindex: 0 }, h("table", h("tbody", rows)));
}
