// One verdict in full, with the buttons that mark it.
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { hasNewerLabel } from "./feed.js";
import * as live from "./live.js";
import { markOrTell } from "./marking.js";
import { args, badge, bar, chance, distribution, duration, errorBox, facts, group, IN_DOUBT, isSame, outcome, sentences, why } from "./parts.js";
import { amend, here, threadLink } from "./place.js";
import { isNeedlessHold, suggestionFor } from "./suggestion.js";

const SOURCES = { review: "from a review", mark: "marked", model: "graded by a model" };

function answer(name, given) {
  if (given.type === "noul") return bar(name, given.noul, true);
  return h("div.group", h("p", name, ": ", h("b", given.choice ?? chance(given.score))), distribution(given));
}

/** What each tier said of one question, if the decider is made of tiers. */
function tiers(provenance) {
  if (!Array.isArray(provenance?.tiers)) return null;
  const said = ({ tier, answer, error }) =>
    `${tier}: ${error ?? (typeof answer === "number" ? chance(answer) : answer)}${tier === provenance.settled_by ? " (used)" : ""}`;
  return h("p.muted.small", provenance.tiers.map(said).join(" · "));
}

/** Whatever a judge reported, as flat names and values. */
function flatten(value, path = []) {
  if (value === null || typeof value !== "object") return [[path.join(" › "), String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, [...path, key]));
}

function details(verdict) {
  return facts([
    ["Guard", verdict.guard],
    ["Settled by", verdict.by ? `${verdict.judge} (${verdict.by})` : verdict.judge],
    ["Checks", !verdict.findings.length && verdict.flagged?.join(", ")],
    ["Failure", verdict.failure_class],
    ["Model", verdict.model],
    ["Questions", verdict.question_version],
    ["Took", verdict.seconds ? duration(verdict.seconds) : null],
    ["Id", verdict.id],
    ["When", new Date(verdict.time).toLocaleString()],
    ["Thread", verdict.thread_id],
  ]);
}

export class VerdictPanel {
  #head = h("div.line");
  #body = h("div.stack");
  #close = h("button.quiet", { ariaLabel: "Close", onclick: () => amend({ verdict: "" }) }, "✕");
  element = h("aside.card.detail", { hidden: true, ariaLabel: "Verdict" }, h("div.top", this.#head, this.#close), this.#body);
  #marks = [true, false].map((right) =>
    h(right ? "button.good" : "button.bad", { onclick: () => markOrTell(this.#shown, right) }, right ? "Right" : "Wrong"),
  );
  #wanted = null;
  #shown = null;
  #seen = null;
  #suggested = {};

  constructor() {
    live.on("label", (row) => {
      if (row.id === this.#shown?.id && hasNewerLabel(row, this.#shown)) this.#show({ ...this.#shown, label: row.label });
    });
  }

  /** With no id, it closes. */
  open(id = null) {
    if (id === this.#wanted) return;
    [this.#wanted, this.#shown, this.#suggested] = [id, null, {}];
    this.element.hidden = !id;
    this.element.scrollTop = 0;
    fill(this.#head);
    fill(this.#body, h("p.muted", "Loading…")); // never the last verdict's words beside this one's row
    if (id) this.#load();
  }

  shownRow() {
    return this.#shown;
  }

  /** Its label, or the outcome of its review, may have changed. */
  async catchUp({ labels, notes }) {
    const unsettled = this.#shown?.outcome?.final === false;
    if (this.#wanted && (unsettled || this.#seen !== `${labels} ${notes}`)) await this.#load();
    this.#seen = this.#wanted && !this.#shown ? null : `${labels} ${notes}`;
  }

  async #load() {
    const id = this.#wanted;
    try {
      const verdict = await get("verdict", { id });
      if (id !== this.#wanted) return; // a slow reply about a verdict that is no longer open
      const outdated = this.#shown && hasNewerLabel(this.#shown, verdict);
      if (!outdated && JSON.stringify(verdict) !== JSON.stringify(this.#shown)) this.#show(verdict);
      live.emit("label", verdict);
    } catch (error) {
      if (id === this.#wanted && !this.#shown) fill(this.#body, fill(errorBox(), error.message));
    }
  }

  /** It is worked out once for each label, and not each time that the panel is drawn. */
  #suggestion(verdict) {
    if (this.#suggested.seq !== verdict.label.seq) this.#suggested = { seq: verdict.label.seq, element: suggestionFor(verdict) };
    return this.#suggested.element;
  }

  #show(verdict) {
    this.#shown = verdict;
    const { label, thread_id: thread } = verdict;
    const [answers, provenance] = [Object.entries(verdict.answers ?? {}), flatten(verdict.provenance ?? {})];
    const focused = document.activeElement;
    this.#marks.forEach((button, index) => (button.ariaPressed = String(label?.right === (index === 0))));
    fill(this.#head, badge(verdict.action), h("h2", verdict.tool ?? verdict.guard), verdict.urgent && badge("urgent", "bad"));
    fill(
      this.#body,
      verdict.shadow && h("p.notice.neutral", "Shadow mode: this verdict changed nothing."),
      verdict.outcome && outcome(verdict.outcome),
      verdict.in_doubt && h("p.notice.warn", IN_DOUBT),
      verdict.reasons.length > 0 && group("Why", why(verdict)),
      verdict.facts?.length > 0 && group("The facts behind it", sentences(verdict.facts)),
      verdict.cure && group("Sent back to the model", h("p.prose", verdict.cure), h("p.muted.small", "No person was asked.")),
      verdict.request && group("The user asked", h("p.prose", verdict.request)),
      verdict.args.length > 0 && group("Call", args(verdict.args)),
      verdict.outcome?.ran && !isSame(verdict.outcome.ran, verdict.args) && group("What ran", args(verdict.outcome.ran)),
      verdict.reply && group("The reply that was judged", h("p.prose", verdict.reply)),
      thread && here().view !== "thread" && h("p", threadLink(verdict)),
      group(
        "Was this verdict right?",
        h("div.line", this.#marks, label && h("span.muted.small", SOURCES[label.source], label.by && ` (${label.by})`)),
      ),
      isNeedlessHold(verdict) && this.#suggestion(verdict),
      verdict.told && group("Told to the model", h("p.prose", verdict.told)),
      answers.length > 0 &&
        group(
          "The decider's answers",
          answers.map(([name, given]) => [answer(name, given), tiers(verdict.provenance?.[name])]),
        ),
      group("Details", details(verdict)),
      provenance.length > 0 && h("details", h("summary", "Provenance"), facts(provenance)),
    );
    if (this.#marks.includes(focused)) focused.focus();
  }
}
