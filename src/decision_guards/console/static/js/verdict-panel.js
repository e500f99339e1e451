// One verdict in full, with the buttons that mark it.
import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { action, args, badge, bar, distribution, duration, errorBox, facts, group, sentences } from "./parts.js";

const SOURCES = { review: "from a review", mark: "marked", model: "graded by a model" };
const ADVICE = ["advice", "critique", "problem"];

function answer(name, given) {
  if (given.type === "noul") return bar(name, given.noul, true);
  return h("div.group", h("p", name, ": ", h("b", given.choice ?? given.score?.toFixed(2))), distribution(given));
}

/** What each tier said of one question, if the decider is made of tiers. */
function tiers(trail) {
  if (!Array.isArray(trail?.tiers)) return null;
  const said = ({ tier, answer, error }) =>
    `${tier}: ${error ?? answer.toFixed?.(2) ?? answer}${tier === trail.settled_by ? " (used)" : ""}`;
  return h("p.muted.small", trail.tiers.map(said).join(" · "));
}

/** Whatever a judge reported, as flat names and values. */
function flatten(value, path = []) {
  if (value === null || typeof value !== "object") return [[path.join(" › "), String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, [...path, key]));
}

export class VerdictPanel {
  element = h("aside.card.padded.stack.detail", { hidden: true, ariaLabel: "Verdict" });
  #errors = errorBox();
  #marks = [true, false].map((right) =>
    action(right ? "button.good" : "button.bad", right ? "Right" : "Wrong", this.#errors, () => this.#send(right)),
  );
  #wanted = null;
  #shown = null;

  constructor(listeners) {
    this.listeners = listeners;
  }

  async open(id) {
    this.#wanted = id;
    fill(this.#errors);
    try {
      this.#show(await get("verdict", { id }));
    } catch (error) {
      fill(this.element, fill(this.#errors, error.message)).hidden = false;
    }
  }

  close() {
    this.#wanted = this.#shown = null;
    this.element.hidden = true;
    this.listeners.onClose();
  }

  mark(right) {
    if (this.#shown && this.#shown === this.#wanted) this.#marks[right ? 0 : 1].click();
  }

  async #send(right) {
    this.#show(await post("mark", { id: this.#shown, right }));
    this.listeners.onMark();
  }

  #show(verdict) {
    this.listeners.onLoad(verdict);
    if (verdict.id !== this.#wanted) return; // a slow reply about a verdict that is no longer open
    this.#shown = verdict.id;
    const { label, thread_id: thread } = verdict;
    const [answers, provenance] = [Object.entries(verdict.answers ?? {}), flatten(verdict.provenance ?? {})];
    const advice = ADVICE.map((name) => verdict[name]).find(Boolean);
    const focused = document.activeElement;
    this.#marks.forEach((button, index) => (button.ariaPressed = String(label?.right === (index === 0))));
    fill(
      this.element,
      h(
        "div.line",
        badge(verdict.action),
        h("h2", verdict.tool ?? verdict.guard),
        verdict.urgent && badge("urgent", "bad"),
        h("button.quiet.end", { ariaLabel: "Close", onclick: () => this.close() }, "✕"),
      ),
      verdict.shadow && h("p.notice.neutral", "Shadow mode: this verdict changed nothing."),
      verdict.reasons && group("Why", sentences(verdict.reasons)),
      verdict.request && group("The user asked", h("p.prose", verdict.request)),
      verdict.args.length > 0 && group("Call", args(verdict.args)),
      group(
        "Was this verdict right?",
        h("div.line", this.#marks, label && h("span.muted.small", SOURCES[label.source], label.by && ` (${label.by})`)),
        this.#errors,
      ),
      advice && group("Told to the model", h("p.prose", advice)),
      answers.length > 0 &&
        group(
          "The decider's answers",
          answers.map(([name, given]) => [answer(name, given), tiers(verdict.provenance?.[name])]),
        ),
      group(
        "Details",
        facts([
          ["Guard", verdict.guard],
          ["Settled by", verdict.judge],
          ["Concerns", verdict.flagged?.join(", ")],
          ["Failure", verdict.failure_class],
          ["Model", verdict.model],
          ["Questions", verdict.question_version],
          ["Took", verdict.seconds ? duration(verdict.seconds) : null],
          ["Id", verdict.id],
          ["When", new Date(verdict.time).toLocaleString()],
          [
            "Thread",
            thread &&
              h(
                "button.link",
                { title: "Show only this thread", onclick: () => this.listeners.onThread(thread) },
                thread,
              ),
          ],
        ]),
      ),
      provenance.length > 0 && h("details", h("summary", "Provenance"), facts(provenance)),
    ).hidden = false;
    if (this.#marks.includes(focused)) focused.focus();
  }
}
