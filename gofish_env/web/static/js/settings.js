// The host's choices, in words for a family. The server says which of them make a game.

import { named, numbers } from "./choices.js";
import { selectRow, switchRow } from "./controls.js";
import { h } from "./elements.js";
import { GAMES } from "./games.js";

const PACES = named({ Slow: "slow", Steady: "steady", Fast: "fast", "No pauses": "instant" });

/** A line for each part of "standard, 4 players, give=one". */
export function rulesInWords({ kind, rules }) {
  const { presets, houseRules } = GAMES[kind];
  return rules.split(", ").map((part) => {
    const [name, value] = part.toLowerCase().split("=");
    if (!houseRules[name]) return presets[name]?.[0] ?? part;
    const [label, choices] = houseRules[name];
    return `${label}: ${choices.find(([each]) => `${each ?? "none"}` === value)?.[1] ?? value}`;
  });
}

export function sizeRow({ kind, setup }, offered, send) {
  const onChange = (players) => send("arrange", { setup: { players } });
  const choices = numbers(...offered.sizes.filter((size) => seats(kind, setup.preset, size)));
  return selectRow({ label: "Seats", choices, value: setup.players, onChange });
}

export function ruleRows(table, offered, send) {
  const { kind, setup, rules } = table;
  const { presets, houseRules } = GAMES[kind];
  const rows = Object.entries(houseRules).map(([name, [label, choices, matters = () => true]]) => {
    const onChange = (value) => send("arrange", { setup: { house_rules: { [name]: value } } });
    return matters(table) && selectRow({ label, choices, value: rules[name], onChange });
  });
  return [
    selectRow({
      label: "Game",
      choices: offered.presets
        .filter((name) => seats(kind, name, setup.players))
        .map((name) => [name, presets[name]?.[0] ?? name]),
      value: Object.keys(setup.house_rules).length ? "Your own rules" : setup.preset,
      onChange: (preset) => send("arrange", { setup: { preset } }),
    }),
    h("details", h("summary", "House rules"), rows),
  ];
}

export function optionRows({ options }, send) {
  const allow = (name) => (value) => send("allow", { options: { [name]: value } });
  return [
    selectRow({ label: "Pace", choices: PACES, value: options.pace, onChange: allow("pace") }),
    switchRow("Allow hints", options.hints, allow("hints")),
    switchRow("Keep a log of every move", options.log, allow("log")),
    switchRow("Show notes of what the table has heard", options.notes, allow("notes")),
  ];
}

function seats(kind, preset, players) {
  return players >= (GAMES[kind].presets[preset]?.[1] ?? 0);
}
