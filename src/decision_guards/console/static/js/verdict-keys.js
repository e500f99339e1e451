// The keys that move through verdicts and mark them, in Activity and in a thread.
import { h } from "./dom.js";
import { inTurn } from "./feed.js";
import { markOrTell } from "./marking.js";
import { amend, here } from "./place.js";

export function keyHints() {
  const key = (name) => h("kbd", name);
  return h("span.keys.muted.small", key("j"), " ", key("k"), " move · ", key("r"), " right · ", key("w"), " wrong");
}

/** `list` has `step(by)`, `settled()` and `selectedRow()`. Presses wait their turn, so none is lost while it loads. */
export function listenForKeys(view, list, panel) {
  const queue = inTurn();
  const mark = (right) => {
    const row = list.selectedRow() ?? panel.shownRow();
    if (row) markOrTell(row, right);
  };
  const commands = {
    j: () => list.step(1),
    k: () => list.step(-1),
    r: () => mark(true),
    w: () => mark(false),
    Escape: () => amend({ verdict: "" }),
  };
  const arrows = { ArrowDown: "j", ArrowUp: "k" };
  let queued = 0;

  addEventListener("keydown", (event) => {
    if (view.hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = (list.element.contains(event.target) && arrows[event.key]) || event.key;
    if (!Object.hasOwn(commands, key)) return;
    // With no verdict to mark, "r" in a filter is the first letter of an option.
    if (event.target.matches("select") && !"jk".includes(key) && !queued && !here().query.verdict) return;
    event.preventDefault();
    queued++;
    queue(() => list.settled().then(commands[key])).finally(() => queued--);
  });
}
