// The help page. The server writes the rules in force; this adds how the screen shows them.

import { bullets } from "../controls.js";
import { art, h } from "../elements.js";
import { face } from "../pieces.js";
import { card } from "./cards.js";
import { ENDINGS } from "./stage.js";

export function howToPlay({ how_to_play, has_catches }) {
  const key = ([name, { icon, shout, meaning }]) =>
    (has_catches || name !== "caught") &&
    h("p.ending-key", { "data-ending": name }, art(icon), h("span", h("b", shout), " ", meaning));
  return [
    h("div.lesson", card(2), art("arrow"), face(1), h("b", "Tap a card, then tap a player.")),
    Object.entries(ENDINGS).map(key),
    bullets(how_to_play),
  ];
}
