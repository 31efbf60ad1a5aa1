// The home page: start a game, join one, or go back to one.

import { fetchJson, persist } from "./api.js";
import { button, nameForm, NO_NAME, panel, textForm } from "./controls.js";
import { art, counted, fill, h, toast } from "./dom.js";
import { howToPlay } from "./how_to_play.js";
import { face } from "./pieces.js";
import { Sheet } from "./sheet.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const TABLES_SHOWN = 3;
let isOpening = false;

export async function showHome(page, server) {
  const { tables, results } = await persist(() => fetchJson("/api/mine"));
  const opponents = server.opponents.filter((each) => each.plays_alone);
  const sheet = new Sheet();
  const explain = () => sheet.open("How to play", () => howToPlay(server.how_to_play));
  const opener = nameForm("Open a table", (name) => open({ name }));
  const joiner = codeForm(typedName);
  opener.addEventListener("keydown", (event) => {
    const meansToJoin = event.target.matches("input") && joiner.elements[0].value.trim();
    if (event.key !== "Enter" || !meansToJoin) return;
    event.preventDefault();
    joiner.requestSubmit();
  });
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  fill(
    page,
    h("header.hero", h("div.shoal", [1, 2, 0, 3, 4].map(face)), h("h1", "Go Fish")),
    h(
      "main.panels",
      tables.length > 0 && panel("Your tables", tableList(tables)),
      panel("Play together", opener, h("p.or", "or"), joiner),
      panel("Play a bot", h("div.opponents", opponents.map(opponent))),
      results.length > 0 && panel("Past games", h("ul.links", results.map(pastGame))),
    ),
    h(
      "footer.actions",
      button("How to play", explain, ".quiet"),
      h("a.button.quiet", { href: "/review" }, "Review a record"),
    ),
  );
}

/** `nameOf` returns the name to sit down with, if there is one. */
export function codeForm(nameOf, value) {
  return textForm({
    label: "Table code",
    action: "Join",
    value,
    class: "code",
    autocapitalize: "characters",
    autocomplete: "off",
    onSubmit: (typed) => join(typed, nameOf()),
  });
}

/** The code may come with spaces or a full stop, or inside the table's link. */
function join(typed, name) {
  const code = typed
    .normalize("NFKC")
    .toUpperCase()
    .split("/T/")
    .at(-1)
    .replace(/[\s\p{P}]/gu, "");
  if (!/^[A-Z]{5}$/.test(code))
    return toast("A table’s code is five letters. It is at the top of the host’s screen.");
  if (name) sessionStorage[`sit:${code}`] = name;
  location.assign(`/t/${code}`);
}

function opponent({ name, label, about, level }) {
  const onclick = () => open({ name: typedName() || NO_NAME, against: name });
  const strength = level ? Array.from({ length: level }, () => art("pip", "pip")) : art("robot");
  return h(
    "button.opponent",
    { onclick, "data-level": level },
    h("span.level", strength),
    h("b", label),
    h("small", about),
  );
}

function typedName() {
  return document.querySelector("[autocomplete=given-name]").value.trim();
}

async function open(table) {
  if (isOpening) return;
  isOpening = true;
  try {
    const request = { method: "POST", body: JSON.stringify(table) };
    const { code } = await fetchJson("/api/tables", request);
    location.assign(`/t/${code}`);
  } catch (error) {
    isOpening = false;
    toast(error.message);
  }
}

function tableList(tables) {
  const rows = tables.map(({ code, changed, players, status }) => {
    const names = players.map(({ name }) => name).join(", ");
    return listed(`/t/${code}`, players, `${code}: ${status}`, names, changed);
  });
  const older = rows.splice(TABLES_SHOWN);
  return [
    h("ul.links", rows),
    older.length > 0 && h("details", h("summary", `${older.length} more`), h("ul.links", older)),
  ];
}

function pastGame({ id, ended, players }) {
  const winners = players.filter(({ won }) => won);
  const title = winners.length
    ? `${winners.map(({ name }) => name).join(" and ")} won`
    : "No winner";
  const books = players.map(({ name, books }) => `${name} ${counted(books, "book")}`).join(", ");
  return listed(`/review/${id}`, winners, title, books, ended);
}

function listed(href, players, title, detail, time) {
  const faces = players.map((player) => face(player.face));
  const words = h("span", h("b", title), h("small", `${detail} · ${WHEN.format(1000 * time)}`));
  return h("li", h("a", { href }, h("span.huddle", faces), words));
}
