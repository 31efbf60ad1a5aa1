// Shows the page that the address names.

import { fetchJson, fetchOk, makeToken, persist, token } from "./api.js";
import { h, render } from "./elements.js";
import { HomePage } from "./home.js";
import { ReviewPage } from "./review.js";
import { StudyPage } from "./study.js";
import { TablePage } from "./table.js";
import { ignoreDoubleTaps } from "./taps.js";

const THIS_COMPUTER = ["localhost", "127.0.0.1", "[::1]"];

export async function start() {
  const [server] = await Promise.all([persist(() => fetchJson("/api/server")), persist(loadArt)]);
  if (moveToServersName(server)) return;
  makeToken();
  ignoreDoubleTaps();
  const page = document.getElementById("page");
  page.replaceChildren();
  render(pageAtAddress(server), page);
}

function pageAtAddress(server) {
  if (server.is_study) return h(StudyPage, { server });
  // A link in a message often picks up a full stop or a bracket.
  const [, section, id] = location.pathname.match(/^\/(t|review)?\/?([a-z0-9]*)/i);
  if (section === "review") return h(ReviewPage, { server, id });
  if (section !== "t" || !id) return h(HomePage, { server });
  history.replaceState(null, "", `/t/${id.toUpperCase()}`);
  return h(TablePage, { server, code: id.toUpperCase() });
}

/** The pictures live in the page, so that they can be drawn with no connection. */
async function loadArt() {
  const text = await (await fetchOk("/static/art.svg")).text();
  const pictures = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  pictures.classList.add("unseen");
  document.body.append(pictures);
}

/** A browser keeps a token for each name of a computer, so a new one goes by one name only. */
function moveToServersName(server) {
  const [here, there] = [location.hostname, new URL(server.address).hostname];
  if (token() || here === there || ![here, there].every((name) => THIS_COMPUTER.includes(name)))
    return false;
  location.replace(Object.assign(new URL(location), { hostname: there }));
  return true;
}
