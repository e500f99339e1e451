// The things in the Trust view that wait for a person. An answered one keeps its place, so nothing slides under a click.
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { mark } from "./marking.js";
import { action, args, badge, chance, errorBox, group, number, percent, sentences } from "./parts.js";
import { threadLink } from "./place.js";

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

export function promotion(row, onStatuses) {
  const send = (answer, done) => async () => {
    onStatuses(await post("tier", { key: row.key, answer }));
    return done;
  };
  return item(
    [
      h(
        "div.line",
        h("b", row.tier),
        row.model !== row.tier && h("code", row.model),
        badge(row.stage),
        "→",
        badge(row.proposed),
        h("span", row.question, row.tool && ` on ${row.tool}`),
      ),
      h(
        "p.muted",
        `${number(row.checked)} checks against ${row.top_model}: agreement of ${percent(row.agreement.low, "floor")} or more, and a miss rate of ${percent(row.miss_rate.high, "ceil")} or less.`,
      ),
    ],
    { Approve: send("approve", "Approved"), Decline: send("decline", "Declined") },
  );
}

export function suggestion({ grade, probability, model, verdict, later }) {
  const send = (right) => async () => {
    await mark(verdict, right);
    return `Labelled ${right ? "right" : "wrong"}`;
  };
  return item(
    [
      h(
        "div.line",
        badge(verdict.action),
        h("b", verdict.tool ?? verdict.guard),
        h("span", `${model} grades this `, h("b", grade), ` (${chance(probability)})`),
      ),
      verdict.reasons && h("div.muted", sentences(verdict.reasons)),
      verdict.request && h("p.muted", `The user asked: ${verdict.request}`),
      verdict.args.length > 0 && args(verdict.args),
      verdict.reply && h("p.muted.prose", `The reply: ${verdict.reply}`),
      whatHappenedNext(verdict, later),
    ],
    { Agree: send(grade === "right"), Disagree: send(grade !== "right") },
  );
}

function whatHappenedNext(verdict, later) {
  let request = verdict.request;
  const steps = later.map((row) => {
    const said = row.request && row.request !== request && h("li", `The user said: ${(request = row.request)}`);
    const what = [row.tool && [h("b", row.tool), " ", h("code", row.call), " "], h("span.muted", row.reason)];
    return [said, h("li", badge(row.action), " ", what)];
  });
  return group("What happened next", h("ol.next", steps), h("p", threadLink(verdict)));
}
