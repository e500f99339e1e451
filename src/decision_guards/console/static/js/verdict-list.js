// The list of verdicts, newest first. It holds a window onto the ledger, never the whole of it.
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { action, badge, empty, errorBox } from "./parts.js";

const KEPT = 300;
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

function cells(row) {
  const time = new Date(row.time);
  const today = time.toDateString() === new Date().toDateString();
  const verdict = badge(row.action);
  if (row.shadow) Object.assign(verdict, { title: "Shadow mode: this changed nothing" }).classList.add("shadow");
  return [
    h("time.muted.small", { title: time.toLocaleString() }, (today ? CLOCK : DAY).format(time)),
    verdict,
    h("span", row.guard),
    h(
      "span.what",
      row.tool && h("span", h("b", row.tool), h("code", row.call)),
      row.reason && h("span.muted.small", row.shadow && "Shadow · ", row.reason),
    ),
    h("span.muted", row.judge),
    row.label ? h(`span.label.${row.label.right ? "good" : "bad"}`, row.label.right ? "right" : "wrong") : h("span"),
  ];
}

export class VerdictList {
  #rows = h("ul.rows", { ariaLabel: "Verdicts" });
  #nothing = h("div");
  #errors = errorBox();
  #older = action("button.quiet.older", "Show older", this.#errors, () => this.#loadOlder());
  #selected = null;
  #kept = KEPT;

  constructor(filters, onOpen) {
    Object.assign(this, { filters, onOpen });
    const heads = ["Time", "Action", "Guard", "Call", "Judge", "Label"].map((name) => h("span", name));
    this.#older.hidden = true;
    this.element = h(
      "div.card.list",
      h("div.heads", { ariaHidden: "true" }, heads),
      this.#rows,
      this.#nothing,
      this.#older,
      this.#errors,
    );
  }

  receive({ rows, more, replace }) {
    const focused = this.#rows.contains(document.activeElement);
    if (replace) {
      fill(this.#rows);
      this.#older.hidden = !more;
      this.#kept = KEPT;
    }
    this.#rows.prepend(...rows.map((row) => this.#item(row)));
    while (this.#rows.children.length > this.#kept) {
      this.#rows.lastChild.remove();
      this.#older.hidden = false;
    }
    fill(this.#nothing, !this.#rows.firstChild && this.#emptyMessage());
    const stop = this.#markSelected();
    if (focused && !this.#rows.contains(document.activeElement)) stop?.focus({ preventScroll: true });

    // A person's answer is a label on the verdict that held the call, so that row is read again.
    const shown = this.#buttons().map((button) => button.row);
    for (const { judge, tool, call } of replace ? [] : rows) {
      const holds = judge === "person" ? shown.filter((row) => row.action === "review" && !row.label) : [];
      for (const { id } of holds.filter((row) => row.tool === tool && row.call === call).slice(0, 10)) {
        get("verdict", { id }).then((held) => this.update(held));
      }
    }
  }

  update(row) {
    const button = this.#find(row.id);
    if (button) fill(button, cells(row)).row = row;
  }

  step(by) {
    const buttons = this.#buttons();
    const from = buttons.includes(document.activeElement) ? document.activeElement : this.#find(this.#selected);
    const next = buttons[from ? buttons.indexOf(from) + by : 0];
    next?.focus();
    next?.click();
  }

  deselect() {
    this.#find(this.#selected)?.focus();
    this.#selected = null;
    this.#markSelected();
  }

  #buttons() {
    return [...this.#rows.querySelectorAll(".row")];
  }

  #find(id) {
    return this.#buttons().find((button) => button.row.id === id);
  }

  #item(row) {
    const onclick = () => {
      this.#selected = row.id;
      this.#markSelected();
      this.onOpen(row.id);
    };
    return h("li", h("button.row", { row, onclick, tabIndex: -1 }, cells(row)));
  }

  /** The list is one stop for the Tab key, which is returned. The arrow keys move within it. */
  #markSelected() {
    const [buttons, selected] = [this.#buttons(), this.#find(this.#selected)];
    const stop = selected ?? buttons[0];
    for (const button of buttons) {
      Object.assign(button, { ariaCurrent: button === selected ? "true" : null, tabIndex: button === stop ? 0 : -1 });
    }
    return stop;
  }

  async #loadOlder() {
    const last = this.#buttons().at(-1);
    const { rows, more } = await get("verdicts", { ...this.filters, before: last.row.seq });
    if (last !== this.#buttons().at(-1)) return; // the list has moved on meanwhile
    this.#rows.append(...rows.map((row) => this.#item(row)));
    this.#kept = this.#rows.children.length + KEPT;
    this.#older.hidden = !more;
  }

  #emptyMessage() {
    if (Object.values(this.filters).some(Boolean))
      return empty("Nothing matches", "No verdict fits all of these filters.");
    return empty(
      "No verdicts yet",
      "Give an agent this ledger, and its verdicts appear here.",
      "with_decision_guards(agent, ledger=...)",
    );
  }
}
