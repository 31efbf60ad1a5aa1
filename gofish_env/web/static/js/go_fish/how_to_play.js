// The help page. The server writes the rules in force; this adds how the screen shows them.

import { bullets } from "./controls.js";
import { art, h } from "./dom.js";
import { card, face } from "./pieces.js";
import { ENDINGS } from "./stage.js";

export function howToPlay(lines, hasCatches = true) {
  const key = ([name, { icon, shout, meaning }]) =>
    (hasCatches || name !== "caught") &&
    h("p.ending-key", { "data-ending": name }, art(icon), h("span", h("b", shout), " ", meaning));
  return [
    h("div.lesson", card(2), art("arrow"), face(1), h("b", "Tap a card, then tap a player.")),
    Object.entries(ENDINGS).map(key),
    bullets(lines),
  ];
}
