// A double tap counts once. Its second half would land on whatever the first put under the finger.
// So does a key that is held down.

const DOUBLE_TAP_MS = 500;
const FINGER_PX = 24;

export function ignoreDoubleTaps() {
  addEventListener("click", ignoreIfSecond, { capture: true });
  addEventListener("keydown", ignoreIfHeld, { capture: true });
}

function ignoreIfHeld(event) {
  const presses = event.key === "Enter" && !event.target.closest("[data-repeats]");
  if (event.repeat && presses) event.preventDefault();
}

function ignoreIfSecond(event) {
  const control = event.target.closest("button, a, summary, dialog");
  const isByKeyboard = !event.detail;
  if (isByKeyboard || !control || event.target.closest("label, select, [data-repeats]")) return;
  // It is kept for the tab, as the first tap may have opened another page.
  const last = JSON.parse(sessionStorage.lastTap ?? "{}");
  const tap = { x: event.clientX, y: event.clientY, at: performance.timeOrigin + event.timeStamp };
  const isNear = Math.hypot(tap.x - last.x, tap.y - last.y) < FINGER_PX;
  if (isNear && Math.abs(tap.at - last.at) < DOUBLE_TAP_MS) {
    event.preventDefault();
    event.stopPropagation();
  } else sessionStorage.lastTap = JSON.stringify(tap);
}
