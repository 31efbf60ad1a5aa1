// Cards that fly across the table. With reduced motion, the pauses stay and nothing moves.

import { render } from "./elements.js";

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

export function fly(cards, from, to, seconds) {
  if (stillness.matches || !cards || !from || !to) return;
  const flyer = document.body.appendChild(document.createElement("div"));
  flyer.className = "flyer";
  render(cards, flyer);
  const path = [
    { translate: centre(from), scale: 0.5 },
    { scale: 1.15, offset: 0.4 },
    { translate: centre(to), scale: 0.6 },
  ];
  const flight = flyer.animate(path, { duration: 1000 * seconds, easing: "ease-in-out" });
  flight.onfinish = () => flyer.remove();
}

function centre(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return `calc(${x + width / 2}px - 50%) calc(${y + height / 2}px - 50%)`;
}
