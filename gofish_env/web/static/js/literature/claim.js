// A claim, on one sheet: choose the set, give each card that you lack to a partner, and confirm.

import { button, radios } from "../controls.js";
import { Component, h } from "../elements.js";
import { face, nameTag } from "../pieces.js";
import { Sheet } from "../sheet.js";
import { cardName, cardsOf, setChip, setName, tile } from "./cards.js";

const takeFocus = (element) => element?.focus();

/** Its properties are the `table`, the `sets` on offer, a `hinted` claim, `onClaim` and `onClose`. */
export class ClaimSheet extends Component {
  constructor({ sets, hinted }) {
    super();
    const [, set = sets.length === 1 ? sets[0] : null, holders = []] = hinted?.move ?? [];
    const named = Object.fromEntries(holders.map((seat, place) => [6 * set + place, seat]));
    this.state = { set, named, isConfirming: false };
  }

  /** The game goes on meanwhile, so the set may go, or a card may leave the hand. */
  render({ sets, onClose }, { set, isConfirming }) {
    const holders = sets.includes(set) ? cardsOf(set).map((card) => this.#holder(card)) : null;
    const isWhole = holders?.every((seat) => seat !== null);
    const content = isWhole && isConfirming ? this.#confirmation(holders) : this.#form(holders);
    return h(Sheet, { title: "Claim a set", onClose }, content);
  }

  get #partners() {
    const { seats, you } = this.props.table;
    return [...seats.keys()].filter((seat) => seat !== you && seat % 2 === you % 2);
  }

  #holder(card) {
    const { game, you } = this.props.table;
    if (game.hands[you].includes(card)) return you;
    const named = this.#partners.length === 1 ? this.#partners[0] : this.state.named[card];
    return this.#partners.includes(named) ? named : null;
  }

  #form(holders) {
    const { set } = this.state;
    const choices = this.props.sets.map((each) => [each, setChip(each)]);
    const onChange = (set) => this.setState({ set, isConfirming: false });
    const onclick = () => this.setState({ isConfirming: true });
    const menu = h("div.set-menu", radios({ label: "Set", choices, value: set, onChange }));
    if (!holders) {
      const gone = set === null ? "" : `The ${setName(set)} have just been claimed. `;
      return [menu, h("p.aside", { role: "status" }, `${gone}Choose the set to claim.`)];
    }
    return [
      menu,
      h("h3", `Who has each of the ${setName(set)}?`),
      cardsOf(set).map((card, place) => this.#cardRow(card, holders[place])),
      h("button.button.wide", { onclick, disabled: holders.includes(null) }, "Check my claim"),
    ];
  }

  #cardRow(card, holder) {
    const { seats, you } = this.props.table;
    const partners = radios({
      label: cardName(card),
      choices: this.#partners.map((seat) => [
        seat,
        [face(seats[seat].face), nameTag(seats[seat].name)],
      ]),
      value: holder,
      onChange: (seat) =>
        this.setState(({ named }) => ({ named: { ...named, [card]: seat }, isConfirming: false })),
    });
    const choice = holder === you ? h("p.aside", "You have it.") : partners;
    return h("div.claim-row", { key: card }, tile(card), choice);
  }

  #confirmation(holders) {
    const [{ table, hinted, onClaim }, { set }] = [this.props, this.state];
    const reason = hinted?.move[1] === set && hinted.reason;
    const line = (seat) => {
      const cards = cardsOf(set).filter((_, place) => holders[place] === seat);
      const name = nameTag(seat === table.you ? "You" : table.seats[seat].name);
      const tiles = h(
        "span.tiles",
        cards.map((card) => tile(card)),
      );
      return cards.length > 0 && h("div.claim-row", face(table.seats[seat].face), name, tiles);
    };
    return h(
      "div.confirmation",
      h("h3", { tabindex: -1, ref: takeFocus }, `Claim the ${setName(set)}?`),
      [table.you, ...this.#partners].map(line),
      h("p.aside", reason || "If one card is wrong, your team loses the set."),
      button("Yes, claim", () => onClaim(set, holders), ".wide"),
      button("Change it", () => this.setState({ isConfirming: false }), ".quiet"),
    );
  }
}
