// Reviews: a card for each call that an agent is waiting on.
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import * as live from "./live.js";
import { action, args, badge, empty, errorBox, field, group, sentences, view } from "./parts.js";

const DONE = { approve: "Approved.", edit: "Sent with your edit. The gate judges the new call.", reject: "Rejected." };
const cards = new Map();
const list = h("div.stack.reviews");
const nothing = h(
  "div.card.reviews",
  empty(
    "Nothing is waiting",
    "When an agent uses this ledger's review queue, each call that the gate holds waits here for your answer.",
    "with_decision_guards(agent, ledger=ledger, on_review=ledger.review_queue())",
  ),
);

export const element = view(
  "Reviews",
  "Held calls that wait for a person. With no answer in time, a call is rejected.",
  list,
  nothing,
);

// A closed card keeps its place and its height until the view is opened again. If it vanished, another call's
// Approve button could slide under a click that was meant for this one.
export function show() {
  for (const [key, card] of cards) {
    if (!card.closed) continue;
    card.element.remove();
    cards.delete(key);
  }
  nothing.hidden = cards.size > 0;
}

class Card {
  closed = false;
  #sending = false;
  #clock = h("span.muted.small.end");
  #errors = errorBox();
  #controls = h("div.group");

  constructor(review) {
    this.review = review;
    this.element = h(
      "article.card.padded.stack.review",
      { tabIndex: -1, ariaLabel: `Review of ${review.name}` },
      h(
        "div.line",
        h("h2", review.name),
        review.urgent && badge("urgent", "bad"),
        review.thread_id && h("span.muted.small", `thread ${review.thread_id}`),
        this.#clock,
      ),
      group("Why it is held", sentences(review.reasons)),
      review.request && group("The user asked", h("p.prose", review.request)),
      group("Call", args(review.args)),
      this.#controls,
    );
    this.#choose();
    this.tick();
  }

  tick() {
    const left = Math.max(0, Math.round(this.review.expires - Date.now() / 1000));
    fill(this.#clock, !this.closed && `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`);
  }

  /** The server no longer lists it. If our own answer is on its way, the reply to that says more. */
  gone() {
    if (this.closed || this.#sending) return;
    const late = Date.now() / 1000 >= this.review.expires;
    this.#close(
      "neutral",
      late
        ? "Nobody answered in time, so the call was rejected."
        : "Someone else answered, or the agent stopped waiting.",
    );
  }

  #choose() {
    const may = (type) => this.review.allowed.includes(type);
    const message = h("input", { placeholder: "Optional" });
    const edited = h("textarea.mono", {
      value: this.review.json,
      rows: Math.min(16, this.review.json.split("\n").length + 1),
      spellcheck: false,
    });
    const second = (label, ...step) => h("button", { onclick: () => this.#confirm(...step) }, label);
    const buttons = [
      may("approve") && this.#button("Approve", () => ({ type: "approve" })),
      may("edit") &&
        second(
          "Edit…",
          "Arguments, as JSON",
          edited,
          this.#button("Run edited call", () => ({ type: "edit", args: edited.value })),
        ),
      may("reject") &&
        second(
          "Reject…",
          "Message for the agent",
          message,
          this.#button("Reject", () => ({ type: "reject", message: message.value })),
        ),
    ];
    fill(this.#controls, h("div.line", buttons), fill(this.#errors));
  }

  #confirm(label, input, submit) {
    const back = () => {
      this.#choose();
      this.element.focus();
    };
    input.onkeydown = ({ key }) => {
      if (key === "Escape") back();
      if (key === "Enter" && input.matches("input")) submit.click();
    };
    fill(
      this.#controls,
      field(label, input),
      h("div.line", submit, h("button.quiet", { onclick: back }, "Back")),
      this.#errors,
    );
    input.focus();
  }

  #button(label, decision) {
    return action("button.primary", label, this.#errors, async () => {
      const answer = decision();
      this.#sending = true;
      try {
        await post("answer", { key: this.review.key, ...answer });
        this.#close(answer.type === "reject" ? "neutral" : "good", DONE[answer.type]);
      } catch (error) {
        if (error.status !== 409) throw error;
        this.#close("warn", error.message);
      } finally {
        this.#sending = false;
      }
    });
  }

  #close(colour, text) {
    const focused = this.element.contains(document.activeElement);
    this.closed = true;
    this.#controls.style.minHeight = `${this.#controls.offsetHeight}px`;
    fill(this.#controls, h(`p.notice.${colour}`, { role: "status" }, text));
    this.element.classList.add("closed");
    if (focused) this.element.focus();
    this.tick();
  }
}

live.on("reviews", (reviews) => {
  for (const review of reviews.filter(({ key }) => !cards.has(key))) {
    cards.set(review.key, new Card(review));
    list.append(cards.get(review.key).element);
  }
  for (const [key, card] of cards) if (!reviews.some((review) => review.key === key)) card.gone();
  nothing.hidden = cards.size > 0;
  if (element.hidden) show();
});
setInterval(() => cards.forEach((card) => card.tick()), 1000);
