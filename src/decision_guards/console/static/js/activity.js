// Activity: totals and filters, above the list of verdicts and the one that is open.
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import * as live from "./live.js";
import { number, tile, view } from "./parts.js";
import { VerdictList } from "./verdict-list.js";
import { VerdictPanel } from "./verdict-panel.js";

const filters = { guard: "", tool: "", action: "", thread: "" };
const tiles = h("dl.tiles", tile("Verdicts", "…"));
const selects = ["guard", "tool", "action"].map((name) =>
  h(
    "select",
    { name, ariaLabel: `Filter by ${name}`, onchange: ({ target }) => narrow(name, target.value) },
    new Option(`All ${name}s`, ""),
  ),
);
const thread = h("button", {
  hidden: true,
  ariaPressed: "true",
  title: "Show all threads",
  onclick: () => narrow("thread", ""),
});
const pause = h("button", { ariaPressed: "false", onclick: () => setPaused(pause.ariaPressed === "false") }, "Pause");
const key = (name) => h("kbd", name);
const keys = h("span.keys.muted.small", key("j"), " ", key("k"), " move · ", key("r"), " right · ", key("w"), " wrong");
const list = new VerdictList(filters, (id) => panel.open(id));
const panel = new VerdictPanel({
  onLoad: (row) => list.update(row),
  onMark: recount,
  onClose: () => list.deselect(),
  onThread: (id) => narrow("thread", id),
});

export const element = view(
  "Activity",
  "What the guards decided, as it happens.",
  tiles,
  h("div.line.filters", selects, thread, pause, keys),
  h("div.split", list.element, panel.element),
);

function narrow(name, value) {
  filters[name] = value;
  fill(thread, `Thread ${filters.thread} ×`).hidden = !filters.thread;
  setPaused(false);
}

function setPaused(paused) {
  pause.ariaPressed = String(paused);
  if (!paused) live.connect(filters);
}

function summarise(counts) {
  const sum = (field, test = () => true) => counts.filter(test).reduce((total, count) => total + count[field], 0);
  const actions = (...names) => number(sum("verdicts", (c) => names.includes(c.action) && c.judge !== "person"));
  fill(
    tiles,
    tile("Verdicts", number(sum("verdicts"))),
    tile("Held for review", actions("review"), "warn"),
    tile("Blocked or stopped", actions("block", "stop"), "bad"),
    tile("Outputs masked", actions("mask"), "info"),
    tile("Labelled", number(sum("right") + sum("wrong"))),
  );
  for (const select of selects) {
    const options = () => [...select.options].map((option) => option.value);
    for (const value of new Set(counts.map((count) => count[select.name]))) {
      if (!value || options().includes(value)) continue;
      select.add(
        h("option", { value }, value),
        options().findIndex((other) => other > value),
      );
    }
  }
}

// Counting reads the whole ledger, so it runs only after a change, and rests for ten times as long as it took.
let stale = false;
let counting = false;
async function recount() {
  stale = true;
  if (counting) return;
  counting = true;
  while (stale) {
    stale = false;
    const start = performance.now();
    await get("summary").then(summarise, () => {}); // the stream reports an outage
    await new Promise((resume) => setTimeout(resume, Math.max(500, 10 * (performance.now() - start))));
  }
  counting = false;
}

live.on("verdicts", (news) => {
  if (pause.ariaPressed === "false") list.receive(news);
  recount();
});

addEventListener("keydown", (event) => {
  if (element.hidden || event.target.matches("select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const commands = {
    j: () => list.step(1),
    k: () => list.step(-1),
    r: () => panel.mark(true),
    w: () => panel.mark(false),
    Escape: () => panel.close(),
  };
  if (list.element.contains(event.target)) Object.assign(commands, { ArrowDown: commands.j, ArrowUp: commands.k });
  if (!commands[event.key]) return;
  event.preventDefault();
  commands[event.key]();
});
