// The learned models: which is in use, the figures of each, and the way to another.
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { action, badge, errorBox, table } from "./parts.js";

const STEADY = 800; // milliseconds, in which a second click is taken for a slip

/** `onStatuses` hears of the tiers' statuses, which belong to a version and so change with it. */
export function learnedModels(first, onStatuses) {
  const list = h("div.card.items");
  let drawn = -STEADY;

  function item(model) {
    const errors = errorBox();
    const buttons = answersFor(model).map(([label, answer], index) =>
      action(index || answer !== "approve" || model.warnings.length ? "button" : "button.primary", label, errors, async () => {
        if (performance.now() - drawn < STEADY) return;
        const { models, statuses } = await post("model", { version: model.version, answer });
        fill(list, models.map(item));
        drawn = performance.now();
        list.children[models.findIndex(({ version }) => version === model.version)]?.focus({ preventScroll: true });
        onStatuses(statuses);
      }),
    );
    return h("article.item", { tabIndex: -1, ariaLabel: model.version }, h("div.group", card(model), errors), h("div.line", buttons));
  }

  return fill(list, first.map(item));
}

function answersFor({ status, in_use: inUse, replaces }) {
  if (status === "waiting") return [["Approve", "approve"], ["Decline", "decline"]];
  return inUse ? [[replaces ? "Roll back" : "Withdraw", "roll back"]] : [["Use this one", "restore"]];
}

function card({ version, folder, status, in_use: inUse, replaces, summary, warnings, table: [heading, ...rows] }) {
  const waits = status === "waiting";
  const history = (waits || !inUse) && (["promoted", "superseded"].includes(status) ? "replaced" : status);
  const figures = h("div.scrolls", { tabIndex: 0, role: "region", ariaLabel: `Figures of ${version}` }, table(heading, rows));
  return [
    h(
      "div.line",
      h("b", version),
      h("span.line", { role: "status" }, inUse && badge("in use", "good"), history && badge(history, waits ? "warn" : "neutral")),
      h("span.muted.small", folder),
    ),
    h(
      "p.muted",
      summary,
      inUse && waits && " As the first in its folder, it is in use already, and declining withdraws it.",
      inUse && replaces && ` Rolling back returns to ${replaces}.`,
    ),
    warnings.map((warning) => h("p.notice.bad", warning)),
    waits ? figures : h("details", h("summary", "Its figures when it was trained"), figures),
  ];
}
