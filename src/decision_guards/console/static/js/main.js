// The frame: which view shows, the theme, and the state of the connection.
import * as activity from "./activity.js";
import { get } from "./api.js";
import { fill } from "./dom.js";
import * as live from "./live.js";
import * as reviews from "./reviews.js";
import * as trust from "./trust.js";
import * as workbench from "./workbench.js";

const views = { activity, reviews, trust, workbench };
const byId = (id) => document.getElementById(id);

function route() {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(views, wanted) ? wanted : "activity";
  for (const [name, view] of Object.entries(views)) {
    view.element.hidden = name !== current;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === current ? "page" : null;
  }
  views[current].show?.();
  return views[current].element;
}

function setTheme(name) {
  const next = { system: "light", light: "dark" }[name] ?? "system";
  document.documentElement.dataset.theme = localStorage.theme = name;
  fill(byId("theme"), `Theme: ${name}`).onclick = () => setTheme(next);
}

live.on("problem", (problem) => {
  if (byId("connection").textContent === "Live" && !problem) return;
  fill(byId("problem"), problem).hidden = !problem;
  fill(byId("connection"), problem ? "Disconnected" : "Live").className = `connection ${problem ? "bad" : "good"}`;
});

live.on("reviews", ({ length }) => {
  fill(byId("waiting"), length).hidden = !length;
  document.title = `${length ? `(${length}) ` : ""}Decision Guards`;
});

document.querySelector("main").append(...Object.values(views).map((view) => view.element));
addEventListener("hashchange", () => route().querySelector("h1").focus());
setTheme(localStorage.theme ?? "system");
route();
live.connect();
get("ledger").then(({ name }) => (fill(byId("ledger"), name.split(/[\\/]/).pop()).title = name));
