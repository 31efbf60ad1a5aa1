// A policy's probability for each ask in one position, beside the ask that was played.

import { panel } from "./controls.js";
import { h } from "./dom.js";
import { PLURALS } from "./pieces.js";

export function opinionPanel(policy, { opinion, mover }, played, names) {
  const ask = ([target, rank]) => `${names[target]} for ${PLURALS[rank]}`;
  if (mover === null) return null;
  const heading = `${policy}, playing as ${names[mover]}`;
  if (!opinion)
    return panel(heading, h("p.aside", {}, "The seat that you are viewing cannot see this hand."));
  if (!opinion.chances) {
    return panel(
      heading,
      h("p", {}, `It states no probabilities here. Asked once, it chose ${ask(opinion.choice)}.`),
    );
  }
  const rows = [...opinion.chances]
    .sort((a, b) => b[2] - a[2])
    .map(([target, rank, chance]) =>
      h(
        "tr",
        {},
        h(
          "th",
          { scope: "row" },
          ask([target, rank]),
          played?.target === target && played.rank === rank && h("mark", {}, "played"),
        ),
        h("td", {}, h("meter", { value: chance, "aria-hidden": "true" })),
        h("td", {}, `${(100 * chance).toFixed(1)}%`),
      ),
    );
  return panel(heading, h("table.chances", {}, h("tbody", {}, rows)));
}
