// Workbench: the form. Its result is drawn by decision.js.
import { get, post } from "./api.js";
import { decision } from "./decision.js";
import { fill, h } from "./dom.js";
import { action, empty, errorBox, field, view } from "./parts.js";

const OWN = "Your own";
const BLANK = {
  context: "",
  call: null,
  question: "",
  options: "",
  urgency: "How urgent is this?",
  levels: "Low\nMedium\nHigh",
  review: "",
};
const presets = h("div.line", { role: "group", ariaLabel: "Presets" });
const bench = h("div.bench");
const benches = new Map(); // so that edits outlast a look at another preset

export const element = view(
  "Workbench",
  "Try a decision. One request asks for a branch, an urgency and a review signal.",
  presets,
  bench,
);

export async function show() {
  if (benches.size) return;
  try {
    const setup = await get("workbench");
    for (const [name, form] of Object.entries({ ...setup.presets, [OWN]: BLANK }))
      benches.set(name, build(form, setup.decider));
    fill(
      presets,
      [...benches.keys()].map((name) => h("button", { onclick: () => pick(name) }, name)),
    );
    pick([...benches.keys()][0]);
  } catch (error) {
    fill(bench, fill(errorBox(), error.message));
  }
}

function pick(name) {
  for (const button of presets.children) button.ariaPressed = String(button.textContent === name);
  fill(bench, benches.get(name));
}

function build(preset, hasDecider) {
  const form = structuredClone(preset);
  const input = (label, owner, name, selector = "input", more = {}) =>
    field(label, h(selector, { value: owner[name], oninput: ({ target }) => (owner[name] = target.value), ...more }));

  const errors = errorBox();
  const result = h("div.stack", { ariaLive: "polite" });
  const run = action("button.primary", "Run", errors, async () => {
    fill(result, h("div.card", empty("Deciding…", "")));
    try {
      fill(result, decision(await post("decide", form), form));
    } catch (error) {
      fill(result);
      throw error;
    }
  });
  run.disabled = !hasDecider && !form.call;
  fill(result, h("div.card", placeholder(hasDecider, form)));

  const questions = h(
    "details",
    { open: !form.question },
    h("summary", "Questions"),
    h(
      "div.stack",
      input("Branch (a Choice)", form, "question"),
      input("Options, one a line, as name: description", form, "options", "textarea", { rows: 5 }),
      input("Urgency (a Score)", form, "urgency"),
      input("Levels, one a line, lowest first", form, "levels", "textarea", { rows: 4 }),
      input("Review signal (a Noul: yes sends it to a person)", form, "review"),
    ),
  );
  const editor = h(
    "div.card.padded.stack",
    { onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run.click() },
    input(form.call ? "The user asked" : "Context", form, "context", "textarea", { rows: form.call ? 2 : 6 }),
    form.call && input("Tool", form.call, "tool"),
    form.call && input("Arguments, as JSON", form.call, "arguments", "textarea.mono", { rows: 4, spellcheck: false }),
    hasDecider && questions,
    h("div.line", run, !run.disabled && h("span.muted.small", "or Ctrl+Enter")),
  );
  return [editor, h("div.stack", errors, result)];
}

function placeholder(hasDecider, form) {
  if (hasDecider) return empty("Ready", "Edit the context, and run it.");
  if (form.call)
    return empty("Ready", "With no decider, the gate judges this call on evidence. The call itself never runs.");
  return empty(
    "This needs a decider",
    "Start the console with one: a local model (the local extra), or a hosted one with its key in the environment.",
    "decision-guards console --ledger … --decider local\ndecision-guards console --ledger … --decider typesafe:jev-latest",
  );
}
