// The things in the Trust view that wait for a person. An answered one keeps its place, so nothing slides under a click.
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { action, args, badge, errorBox, number, percent, sentences } from "./parts.js";

/** `answers` maps each button's label to a function that sends it, and says what was done. */
function item(content, answers) {
  const errors = errorBox();
  const controls = h("div.line", { tabIndex: -1, role: "status" });
  const buttons = Object.entries(answers).map(([label, send], index) =>
    action(index ? "button" : "button.primary", label, errors, async () =>
      fill(controls, badge(await send(), "neutral")).focus({ preventScroll: true }),
    ),
  );
  return h("article.item", h("div.group", content, errors), fill(controls, buttons));
}

export function promotion(row, onStandings) {
  const send = (approve, done) => async () => {
    onStandings(await post("promote", { key: row.key, approve }));
    return done;
  };
  return item(
    [
      h(
        "div.line",
        h("b", row.tier),
        badge(row.stage),
        "→",
        badge(row.proposed),
        h("span", row.question, row.tool && ` on ${row.tool}`),
      ),
      h(
        "p.muted",
        `${number(row.checked)} checks against ${row.top_model}: agreement of ${percent(row.agreement.low)} or more, and a miss rate of ${percent(row.miss_rate.high)} or less.`,
      ),
    ],
    { Approve: send(true, "Approved"), Decline: send(false, "Declined") },
  );
}

export function suggestion({ grade, probability, model, verdict }) {
  const send = (right) => async () => {
    await post("mark", { id: verdict.id, right });
    return `Labelled ${right ? "right" : "wrong"}`;
  };
  return item(
    [
      h(
        "div.line",
        badge(verdict.action),
        h("b", verdict.tool ?? verdict.guard),
        h("span", `${model} grades this `, h("b", grade), ` (${probability.toFixed(2)})`),
      ),
      verdict.reasons && h("div.muted", sentences(verdict.reasons)),
      verdict.request && h("p.muted", `The user asked: ${verdict.request}`),
      verdict.args.length > 0 && args(verdict.args),
    ],
    { Agree: send(grade === "right"), Disagree: send(grade !== "right") },
  );
}
