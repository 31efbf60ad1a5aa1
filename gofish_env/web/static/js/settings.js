// The host's choices, in words for a family. The server says which of them make a game.

import { selectRow, switchRow } from "./controls.js";
import { h } from "./dom.js";

const range = (low, high) =>
  Array.from({ length: high - low + 1 }, (_, n) => [low + n, `${low + n}`]);

const PRESETS = {
  standard: "Standard",
  quick: "Quick: first hand out",
  play_to_end: "Play to end",
  pairs: "Pairs: for little ones",
  authors: "Authors: all cards dealt",
};
const HOUSE_RULES = {
  num_ranks: ["Ranks in the deck", range(2, 13)],
  pond: [
    "Deal",
    [
      [true, "Some cards"],
      [false, "All cards"],
    ],
  ],
  hand_size: ["Cards dealt", range(1, 12)],
  book_size: [
    "A book is",
    [
      [4, "Four cards"],
      [2, "A pair"],
    ],
  ],
  give: [
    "Hand over",
    [
      ["all", "All of the rank"],
      ["one", "One card"],
    ],
  ],
  lucky_draw: [
    "If you draw what you asked for",
    [
      [true, "Ask again"],
      [false, "The turn passes"],
    ],
  ],
  refill: [
    "An empty hand draws",
    [
      ["immediate", "At once"],
      ["on_turn", "On its turn"],
    ],
  ],
  end: [
    "Play until",
    [
      ["all_books", "The last book"],
      ["first_out", "An empty hand"],
    ],
  ],
  max_asks: ["Most asks in a game", [50, 100, 200, 500, 1000].map((asks) => [asks, asks])],
};
const PACES = [
  ["slow", "Slow"],
  ["steady", "Steady"],
  ["fast", "Fast"],
  ["instant", "No pauses"],
];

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
    h("details", {}, h("summary", {}, "House rules"), houseRules),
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
