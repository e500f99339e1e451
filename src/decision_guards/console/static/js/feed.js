// What a list of verdicts has to hear from the ledger: new verdicts, and new labels on those that it shows.
import { get } from "./api.js";
import * as live from "./live.js";

/** Announces, as "label" events, the labels stored after `since` on verdicts that match and are newer than `after`. */
export async function announceLabels(filters, since, after) {
  for (let before = null, more = true; more; ) {
    const page = await get("verdicts", { ...filters, labelled_after: since, after, before });
    for (const row of page.rows) live.emit("label", row);
    [before, more] = [page.rows.at(-1)?.seq, page.more];
  }
}

/** Runs tasks one after another, so that an older reply never lands on a newer one. A failure stops no later task. */
export function inTurn() {
  let last = Promise.resolve();
  return (task) => {
    const done = last.then(task);
    last = done.catch(() => {});
    return done;
  };
}

/** Whether `row` has a label that came after the one on `shown`. */
export const hasNewerLabel = (row, shown) => (row.label?.seq ?? 0) > (shown.label?.seq ?? 0);
