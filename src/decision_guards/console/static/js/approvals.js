// The things in the Trust view that wait for a person. An answered one keeps its place, so nothing slides under a click.
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { mark } from "./marking.js";
import { action, args, badge, errorBox, group, number, percent, sentences } from "./parts.js";
import { href } from "./place.js";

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
        `${number(row.checked)} checks against ${row.top_model}: agreement of ${percent(row.agreement.low, "floor")} or more, and a miss rate of ${percent(row.miss_rate.high, "ceil")} or less.`,
      ),
    ],
    { Approve: send(true, "Approved"), Decline: send(false, "Declined") },
  );
}

export function learnedModel({ version, trained_on: source, first, table: [heading, ...rows] }) {
  const send = (approve, done) => async () => {
    await post("model", { version, approve });
    return done;
  };
  const inUse = first && " As the first in its folder, it is in use already, and declining withdraws it.";
  const table = h(
    "table",
    h("thead", h("tr", heading.map((text) => h("th", text)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((text) => h("td", text))))),
  );
  return item(
    [
      h("p", h("b", version), ` learned from ${number(source.rows)} rows of ${source.source}.`, inUse),
      h("div.scrolls", { tabIndex: 0, role: "region", ariaLabel: `Figures of ${version}` }, table),
    ],
    { Approve: send(true, "Approved"), Decline: send(false, "Declined") },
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
        h("span", `${model} grades this `, h("b", grade), ` (${probability.toFixed(2)})`),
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
  const thread = href("thread", { id: verdict.thread_id, verdict: verdict.id });
  return group("What happened next", h("ol.next", steps), h("p", h("a", { href: thread }, "See the whole thread")));
}
