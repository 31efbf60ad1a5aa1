// The host's choices, in words for a family. The server says which of them make a game.

import { selectRow, switchRow } from "./controls.js";
import { h } from "./dom.js";

const numbers = (...values) => values.map((value) => [value, value]);
const range = (low, high) => numbers(...Array(high + 1).keys()).slice(low);
const named = (values) => Object.entries(values).map(([text, value]) => [value, text]);

const PRESETS = {
  standard: "Standard",
  quick: "Quick: first hand out",
  play_to_end: "Play to end",
  pairs: "Pairs: for little ones",
  authors: "Authors: all cards dealt",
};
const HOUSE_RULES = {
  num_ranks: ["Ranks in the deck", range(2, 13)],
  pond: ["Deal", named({ "Some cards": true, "All cards": false })],
  hand_size: ["Cards dealt", range(1, 12)],
  book_size: ["A book is", named({ "Four cards": 4, "A pair": 2 })],
  give: ["Hand over", named({ "All of the rank": "all", "One card": "one" })],
  lucky_draw: [
    "If you draw what you asked for",
    named({ "Ask again": true, "The turn passes": false }),
  ],
  refill: ["An empty hand draws", named({ "At once": "immediate", "On its turn": "on_turn" })],
  end: ["Play until", named({ "The last book": "all_books", "An empty hand": "first_out" })],
  max_asks: ["Most asks in a game", numbers(50, 100, 200, 500, 1000)],
};
const PACES = named({ Slow: "slow", Steady: "steady", Fast: "fast", "No pauses": "instant" });

/** A line for each part of "standard, 4 players, give=one". */
export function rulesInWords(described) {
  return described.split(", ").map((part) => {
    const [name, value] = part.toLowerCase().split("=");
    if (!HOUSE_RULES[name]) return PRESETS[name] ?? part;
    const [label, choices] = HOUSE_RULES[name];
    return `${label}: ${choices.find(([each]) => `${each}` === value)?.[1] ?? value}`;
  });
}

export function sizeRow({ setup }, send) {
  const onChange = (players) => send("arrange", { setup: { players } });
  const choices = range(setup.preset === "authors" ? 3 : 2, 6);
  return selectRow({ label: "Seats", choices, value: setup.players, onChange });
}

export function ruleRows({ setup, rules, has_pond }, server, send) {
  const matters = { hand_size: rules.pond, lucky_draw: has_pond, refill: has_pond };
  const houseRules = Object.entries(HOUSE_RULES).map(([name, [label, choices]]) => {
    const onChange = (value) => send("arrange", { setup: { house_rules: { [name]: value } } });
    return (matters[name] ?? true) && selectRow({ label, choices, value: rules[name], onChange });
  });
  return [
    selectRow({
      label: "Game",
      choices: server.presets
        .filter((name) => name !== "authors" || setup.players > 2)
        .map((name) => [name, PRESETS[name] ?? name]),
      value: Object.keys(setup.house_rules).length ? "Your own rules" : setup.preset,
      onChange: (preset) => send("arrange", { setup: { preset } }),
    }),
    h("details", h("summary", "House rules"), houseRules),
  ];
}

export function optionRows({ options }, send) {
  const allow = (name) => (value) => send("allow", { options: { [name]: value } });
  return [
    selectRow({ label: "Pace", choices: PACES, value: options.pace, onChange: allow("pace") }),
    switchRow("Allow hints", options.hints, allow("hints")),
    switchRow("Show notes of what the table has heard", options.notes, allow("notes")),
  ];
}
