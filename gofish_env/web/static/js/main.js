// Shows the page that the address names.

import { fetchJson } from "./api.js";
import { toast } from "./dom.js";
import { showHome } from "./home.js";
import { showReview } from "./review.js";
import { TablePage } from "./table.js";

const [, section, id] = location.pathname.split("/");
const page = document.getElementById("page");

try {
  const server = await fetchJson("/api/server");
  if (section === "t") new TablePage(page, server, id.toUpperCase());
  else if (section === "review") await showReview(page, server, id);
  else await showHome(page, server);
} catch (error) {
  toast(error.message);
}
