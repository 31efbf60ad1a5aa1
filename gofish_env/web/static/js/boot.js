// Starts the page. If one of its files did not arrive, it loads the page again.

const RETRY_MS = 2_000;

async function loaded() {
  for (const { sheet } of document.querySelectorAll("link[rel=stylesheet]"))
    if (!sheet?.cssRules.length) throw new Error("a stylesheet is missing");
  return import("./main.js");
}

loaded().then(
  ({ start }) => start(),
  (error) => error instanceof SyntaxError || setTimeout(() => location.reload(), RETRY_MS),
);
