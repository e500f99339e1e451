// Verdicts as buttons, of which one may be selected. Activity and a thread each draw and load theirs.
import { fill, h } from "./dom.js";
import { hasNewerLabel, inTurn } from "./feed.js";
import * as live from "./live.js";
import { badge, errorBox } from "./parts.js";
import { amend, here } from "./place.js";

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export function when(iso) {
  const time = new Date(iso);
  const today = time.toDateString() === new Date().toDateString();
  return h("time.muted.small", { title: time.toLocaleString() }, (today ? CLOCK : DAY).format(time));
}

export function actionBadge(row) {
  const element = badge(row.action);
  if (row.shadow) Object.assign(element, { title: "Shadow mode: this changed nothing" }).classList.add("shadow");
  return element;
}

export function labelWord({ label }) {
  if (!label) return h("span");
  const word = label.right ? "right" : "wrong";
  return label.source === "model"
    ? h("span.label.neutral", { title: `Graded by ${label.by ?? "a model"}` }, `${word}?`)
    : h(`span.label.${label.right ? "good" : "bad"}`, word);
}

/** A subclass gives `element`, `cells(row)` and `loadMore()`, and does its loading through `inTurn`. */
export class VerdictRows {
  inTurn = inTurn();
  errors = errorBox();
  selected = null;

  constructor() {
    live.on("label", (row) => {
      const button = this.#find(row.id);
      if (!button || !hasNewerLabel(row, button.row)) return;
      button.row = { ...button.row, label: row.label };
      fill(button, this.cells(button.row));
    });
  }

  button(row, selector) {
    const onclick = () => amend({ verdict: row.id }, Boolean(here().query.verdict));
    return h(selector, { row, onclick, tabIndex: -1 }, this.cells(row));
  }

  buttons() {
    return [...this.element.querySelectorAll("button")].filter((button) => button.row);
  }

  /** Runs a load that the reader asked for, and shows its failure under the list. */
  load(task) {
    fill(this.errors);
    return this.inTurn(task).catch((error) => fill(this.errors, error.message));
  }

  settled() {
    return this.inTurn(() => {});
  }

  selectedRow() {
    return this.#find(this.selected)?.row;
  }

  select(id = null) {
    const closed = id ? null : this.#find(this.selected);
    this.selected = id;
    this.markSelected();
    if (closed && !document.activeElement.matches("select")) closed.focus();
  }

  async step(by) {
    const from = this.#find(this.selected) ?? this.buttons().find((button) => button === document.activeElement);
    if (from && by > 0 && from === this.buttons().at(-1)) await this.loadMore();
    const buttons = this.buttons();
    const next = buttons[from ? buttons.indexOf(from) + by : 0];
    next?.focus();
    next?.click();
  }

  /** The list is one stop for the Tab key, which is returned. The arrow keys move within it. */
  markSelected() {
    const [buttons, selected] = [this.buttons(), this.#find(this.selected)];
    const stop = selected ?? buttons[0];
    for (const button of buttons) {
      Object.assign(button, { ariaCurrent: button === selected ? "true" : null, tabIndex: button === stop ? 0 : -1 });
    }
    return stop;
  }

  #find(id) {
    return this.buttons().find((button) => button.row.id === id);
  }
}
