// In a review: where the champion believes that each card of a set is, from one seat's view.

import { selectRow } from "../controls.js";
import { Component, h } from "../elements.js";
import { face } from "../pieces.js";
import { cardsOf, setName, setOf, tile } from "./cards.js";

/** Its properties are a review's `step`, the `seats`, and the `next` move's event. */
export class Beliefs extends Component {
  state = { set: null }; // With null, it follows the moves.

  render({ step, seats, next }, state) {
    const ofNextMove = next?.set ?? (Number.isInteger(next?.card) ? setOf(next.card) : null);
    const set = [state.set, ofNextMove, ...step.unclaimed].find((s) => step.unclaimed.includes(s));
    const menu = selectRow({
      label: "Set",
      choices: [[null, "The next move’s"], ...step.unclaimed.map((s) => [s, setName(s)])],
      value: set === state.set ? set : null,
      onChange: (set) => this.setState({ set }),
    });
    const heads = cardsOf(set).map((card) => h("th", { scope: "col" }, tile(card)));
    const rows = seats.map((seat, number) => {
      const cells = cardsOf(set).map((card) => cell(step, number, card));
      return h("tr", h("th", { scope: "row" }, face(seat.face), h("span", seat.name)), cells);
    });
    return h(
      "section.panel.beliefs",
      h("h3", `What the champion believes, as ${seats[step.thinker].name}`),
      menu,
      h("table", h("thead", h("tr", h("td"), heads)), h("tbody", rows)),
      h("p.aside", "Each number is a chance in percent. A ring shows where a card really is."),
    );
  }
}

function cell({ beliefs, hands }, seat, card) {
  const [chance, isThere] = [beliefs[seat][card], Boolean(hands[seat]?.includes(card))];
  const marks = { style: { "--chance": chance / 100 }, "data-there": isThere };
  return h("td", marks, chance, isThere && h("span.unseen", ", and it is there"));
}
