// Players. Each seat has an animal of its own, for those who cannot read.

import { art, h, readAs } from "./elements.js";

const ANIMALS = "fish turtle octopus crab whale starfish jellyfish penguin".split(" ");
const LONG_WORD = /[^\s-]{10}/;

export function face(number) {
  return h("span.face", { "data-face": number }, art(ANIMALS[number], "animal"));
}

/** A face, with a mark if a bot plays the seat or its person is away. */
export function portrait(seat) {
  const [icon, state] = seat.bot ? ["robot", "bot"] : seat.is_away ? ["asleep", "away"] : [];
  return h("span.portrait", face(seat.face), state && h("span.state", readAs(state), art(icon)));
}

/** It never breaks inside a word. One that cannot fit is made smaller, and then cut short. */
export function nameTag(name) {
  return h("b.name", { dir: "auto", title: name, "data-long": LONG_WORD.test(name) }, name);
}

/** `offered` is what the server says of one game. */
export function opponentLabel(offered, name) {
  return offered.opponents.find((each) => each.name === name)?.label ?? name;
}
