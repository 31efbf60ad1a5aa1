// The help page. The server writes the rules in force; this adds how the screen shows them.

import { bullets } from "./controls.js";
import { art, h } from "./dom.js";
import { card, face } from "./pieces.js";
import { ENDINGS } from "./stage.js";

const MEANINGS = {
  handed: "They had it, and you get it.",
  caught: "You drew the very card that you asked for.",
  missed: "No luck this time.",
};

export function howToPlay(lines, hasCatches = true) {
  const endings = Object.keys(ENDINGS).filter((name) => hasCatches || name !== "caught");
  return [
    h(
      "div.lesson",
      {},
      card(2),
      art("arrow"),
      face(1),
      h("b", {}, "Tap a card, then tap a player."),
    ),
    endings.map((name) =>
      h(
        "p.ending-key",
        { "data-ending": name },
        art(ENDINGS[name].icon),
        h("span", {}, h("b", {}, ENDINGS[name].shout), " ", MEANINGS[name]),
      ),
    ),
    bullets(lines),
  ];
}
