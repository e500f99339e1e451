// A thread: what the user asked, then each call and verdict, in the order in which they happened.
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { announceLabels } from "./feed.js";
import * as live from "./live.js";
import { args, empty, view } from "./parts.js";
import { keyHints, listenForKeys } from "./verdict-keys.js";
import { VerdictPanel } from "./verdict-panel.js";
import { actionBadge, labelWord, VerdictRows, when } from "./verdict-rows.js";

const SETTLED = { fallback: "as a fallback", timeout: "by the timeout", person: "by a person", rule: "by a rule" };

class Timeline extends VerdictRows {
  #steps = h("ol.timeline", { ariaLabel: "Steps" });
  #later = h("button", { hidden: true, onclick: () => this.loadMore() }, "Show later steps");
  #nothing = h("div");
  #thread = null;
  #seen = null;
  element = h("div.stack.run", this.#steps, this.#nothing, h("div", this.#later), this.errors);

  cells(row) {
    const note = (title, text) => text && h("span.note", h("span.muted", `${title}: `), text);
    const settled = row.by ? `by ${row.by}` : (SETTLED[row.judge] ?? `by the ${row.judge}`);
    return [
      h(
        "span.line",
        actionBadge(row),
        h("span", row.guard),
        h("span.muted.small", settled, row.shadow && ", in shadow mode"),
        h("span.end", labelWord(row)),
        when(row.time),
      ),
      (row.reasons ?? []).map((reason) => h("span.note", reason)),
      (row.facts ?? []).map((fact) => note("Fact", fact)),
      note("Sent back to the model, and no person was asked", row.cure),
      note("Told to the model", !row.reasons?.includes(row.told) && row.told),
    ];
  }

  open(thread) {
    if (thread === this.#thread) return;
    this.#thread = thread;
    this.load(async () => {
      this.#steps.replaceChildren();
      this.#seen = null;
      await this.#update(await get("newest"));
      this.element.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
    });
  }

  catchUp(newest) {
    return this.inTurn(() => this.#update(newest));
  }

  loadMore() {
    return this.load(() => this.#takeLater());
  }

  async #update(newest) {
    const seen = this.#seen;
    if (seen && newest.labels > seen.labels) await announceLabels({ thread: this.#thread }, seen.labels);
    if (!seen || (newest.verdicts !== seen.verdicts && this.#later.hidden)) await this.#takeLater();
    this.#seen = newest;
  }

  async #takeLater() {
    let last = this.buttons().at(-1)?.row;
    const thread = this.#thread;
    const { rows, more } = await get("thread", { id: thread, after: last?.seq });
    if (thread !== this.#thread) return; // the reader has gone on to another
    for (const row of rows) {
      const asked = row.request && row.request !== last?.request;
      if (asked) this.#steps.append(h("li.card.padded.group.request", h("h2", "The user asked"), h("p.prose", row.request)));
      if (asked || !isSameCall(row, last)) this.#steps.append(h("li.card.step", heading(row)));
      this.#steps.lastChild.append(this.button(row, "button.verdict"));
      last = row;
    }
    this.#later.hidden = !more;
    fill(this.#nothing, !last && h("div.card", empty("No such thread", "The ledger has no verdict from this thread.")));
    this.markSelected();
  }
}

const isSameCall = (row, last) =>
  row.call_id && row.call_id === last?.call_id && JSON.stringify(row.args) === JSON.stringify(last.args);

function heading(row) {
  if (row.tool) return h("div.padded.group", h("h2", `Call of ${row.tool}`), args(row.args));
  if (row.reply) return h("div.padded.group", h("h2", "The agent replied"), h("p.prose", row.reply));
  return h("div.padded", h("h2", row.guard === "reflection" ? "The agent replied" : "Check of the run"));
}

const name = h("span.mono");
const timeline = new Timeline();
const panel = new VerdictPanel();

export const element = view(
  "Thread",
  ["Each request, call and verdict of ", name, ", oldest first."],
  h("div.line", keyHints()),
  h("div.split", timeline.element, panel.element),
);

export function locate({ id = "", verdict }) {
  fill(name, id);
  timeline.open(id);
  timeline.select(verdict);
  panel.open(verdict);
}

live.follow((newest) => element.hidden || Promise.all([timeline.catchUp(newest), panel.catchUp(newest)]));
listenForKeys(element, timeline, panel);
