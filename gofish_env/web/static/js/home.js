// The home page: start a game, join one, or go back to one.

import { fetchJson, persist } from "./api.js";
import { button, nameForm, NO_NAME, panel, radios, textForm } from "./controls.js";
import { art, Component, h } from "./elements.js";
import { GAMES } from "./games.js";
import { face } from "./pieces.js";
import { Sheet } from "./sheet.js";
import { toast } from "./toast.js";
import { counted } from "./words.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const TABLES_SHOWN = 3;
let isOpening = false;

export class HomePage extends Component {
  state = { mine: null, game: "go_fish", explained: null };

  async componentDidMount() {
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
    this.setState({ mine: await persist(() => fetchJson("/api/mine")) });
  }

  render({ server: { games } }, { mine, explained }) {
    if (!mine) return null;
    const { tables, results } = mine;
    const pastGames = results.map((each) => pastGame(each, games[each.kind]));
    const title = [h("h1", "Go Fish"), h("p", "and Literature")];
    return [
      h("header.hero", h("div.shoal", [1, 2, 0, 3, 4].map(face)), title),
      h(
        "main.panels",
        tables.length > 0 && panel("Your tables", tableList(tables, games)),
        this.#together(),
        Object.keys(games).map((game) => this.#withBots(game)),
        results.length > 0 && panel("Past games", h("ul.links", pastGames)),
      ),
      h("footer.actions", h("a.button.quiet", { href: "/review" }, "Review a record")),
      explained && this.#help(explained),
    ];
  }

  #together() {
    const { game } = this.state;
    const choices = Object.entries(this.props.server.games).map(([name, { title }]) => [
      name,
      title,
    ]);
    return panel(
      "Play together",
      radios({ label: "Game", choices, value: game, onChange: (game) => this.setState({ game }) }),
      nameForm("Open a table", (name) => open({ name, game }), { onkeydown: joinIfCodeIsTyped }),
      h("p.or", "or"),
      codeForm(typedName),
    );
  }

  #withBots(game) {
    const { title, opponents } = this.props.server.games[game];
    const offered = opponents.filter((each) => each.plays_alone);
    return panel(
      `${title} with ${GAMES[game].hasTeams ? "five bots" : "a bot"}`,
      h(
        "div.opponents",
        offered.map((each) => opponent(game, each)),
      ),
      button(`How to play ${title}`, () => this.setState({ explained: game }), ".quiet"),
    );
  }

  #help(game) {
    const onClose = () => this.setState({ explained: null });
    const content = GAMES[game].howToPlay(this.props.server.games[game]);
    return h(Sheet, { title: "How to play", onClose }, content);
  }
}

function joinIfCodeIsTyped(event) {
  const code = document.querySelector("input.code");
  if (event.key !== "Enter" || !code.value.trim()) return;
  event.preventDefault();
  code.form.requestSubmit();
}

/** `nameOf` returns the name to sit down with, if there is one. */
export function codeForm(nameOf, defaultValue) {
  return textForm({
    label: "Table code",
    action: "Join",
    defaultValue,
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

function opponent(game, { name, label, about, level }) {
  const onclick = () => open({ name: typedName() || NO_NAME, game, against: name });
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

function tableList(tables, games) {
  const rows = tables.map(({ code, kind, changed, players, status }) => {
    const names = players.map(({ name }) => name).join(", ");
    return listed(
      `/t/${code}`,
      players,
      `${code}: ${status}`,
      `${games[kind].title}: ${names}`,
      changed,
    );
  });
  const older = rows.splice(TABLES_SHOWN);
  return [
    h("ul.links", rows),
    older.length > 0 && h("details", h("summary", `${older.length} more`), h("ul.links", older)),
  ];
}

function pastGame({ id, ended, players }, { title: game, points }) {
  const winners = players.filter(({ won }) => won);
  const title = winners.length
    ? `${winners.map(({ name }) => name).join(" and ")} won`
    : "No winner";
  const scores = players.map(({ name, books }) => `${name} ${counted(books, points.slice(0, -1))}`);
  return listed(`/review/${id}`, winners, title, `${game}: ${scores.join(", ")}`, ended);
}

function listed(href, players, title, detail, time) {
  const faces = players.map((player) => face(player.face));
  const words = h("span", h("b", title), h("small", `${detail} · ${WHEN.format(1000 * time)}`));
  return h("li", h("a", { href }, h("span.huddle", faces), words));
}
