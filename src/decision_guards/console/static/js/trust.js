// Trust: reliability plots and the tiers' statuses, after whatever waits for approval.
import { get, post } from "./api.js";
import { promotion, suggestion } from "./approvals.js";
import { fill, h } from "./dom.js";
import { learnedModels } from "./learned-models.js";
import { action, badge, counted, empty, errorBox, facts, number, percent, table, view } from "./parts.js";

const body = h("div.stack.trust");
const tiers = h("div.card.scrolls", { tabIndex: 0, role: "region", ariaLabel: "Tier status" });
const promotions = h("div.card.items");
const tierErrors = errorBox();
const section = (title, about, ...content) =>
  h("section.stack", h("div", h("h2", title), h("p.muted", about)), content);

export const element = view("Trust", "What the deciders have earned, by measurement.", body);

export async function show() {
  fill(body, h("p.muted", "Loading…"));
  try {
    const { reports, statuses, targets, models, halted, ...rest } = await get("trust", {}, 120_000);
    const waiting = section(
      "Promotions",
      "These tiers met the targets, which are explained under Tiers. A promotion waits for you. A demotion never waits.",
      promotions,
    );
    const showAll = (rows) => {
      fill(promotions, rows.filter((row) => row.proposed).map((row) => promotion(row, showStatuses)));
      waiting.hidden = !promotions.firstChild;
      showStatuses(rows);
    };
    showAll(statuses);
    fill(
      body,
      halted && h("p.notice.warn", { role: "status" }, halted),
      models.length > 0 &&
        section(
          "Learned models",
          "Each is measured on rows that it did not learn from. An approved model starts in shadow, like any new tier.",
          learnedModels(models, showAll),
        ),
      waiting,
      section(
        "Reliability",
        [
          "How sure each decider was of the verdicts that it settled, against how often people labelled them right. ",
          "A dot below the diagonal is overconfident. The figures are only as fair as the choice of what was labelled.",
          rest.model_labels > 0 && ` Left out: ${counted(rest.model_labels, "label", "labels")} given by a model.`,
        ],
        reports.length
          ? h("div.plots", reports.map(report))
          : h(
              "div.card",
              empty(
                "No labelled answers yet",
                "Mark verdicts that a decider settled as right or wrong in Activity, and a plot appears here.",
              ),
            ),
      ),
      section(
        "Tiers",
        "A tier is a cheaper decider that is asked before the top one. It earns trust for each version, question and tool.",
        tiers,
        fill(tierErrors),
        statuses.length > 0 && glossary(targets),
      ),
      section(
        "Suggested grades",
        "A model's opinion of a verdict, from what happened next. It becomes a label only when you answer.",
        suggestions(rest),
      ),
    );
  } catch (error) {
    fill(body, fill(errorBox(), error.message));
  }
}

function glossary({ miss_rate: misses, agreement, confidence }) {
  const terms = facts([
    ["A miss", "The tier was sure that nothing was wrong, and the top tier's answer counted against the call."],
    [
      "The targets",
      `At most ${percent(misses)} of the tier's sure answers are misses, and the top tier agrees with at least ${percent(agreement)}. ` +
        `Both must be shown with ${percent(confidence)} confidence: those bounds are in brackets.`,
    ],
    ["shadow", "The tier settles nothing. The top tier checks each of its sure answers."],
    ["active", "It has met the targets, and settles what it is sure of. The top tier checks a share of that."],
    ["stable", "It has met the targets again, and a smaller share is checked. One miss sends any tier back to shadow."],
  ]);
  return h("div.card.padded", terms);
}

function suggestions(first) {
  const [list, errors, shown] = [h("div.card.items"), errorBox(), []];
  const append = ({ grades, more_grades: more }) => {
    shown.push(...grades.map((grade) => grade.verdict_id));
    list.append(...grades.map(suggestion));
    next.hidden = !more;
  };
  const next = action("button", "Load the next ones", errors, async () => {
    const count = shown.length;
    append(await post("grades", { shown }));
    list.children[count]?.querySelector("button").focus();
  });
  append(first);
  if (!shown.length) {
    const how = "decision-guards grade --ledger … --decider …";
    fill(list, empty("No suggestions", "Have a decider grade verdicts by what happened next.", how));
  }
  return [list, h("div", next), errors];
}

function report({ question, model, wording, plot, cases, accuracy, confidence, actions }) {
  return h(
    "figure.card.padded",
    h("img", { src: plot, alt: `Reliability plot of ${model} for ${question}`, width: 312, height: 312 }),
    h(
      "figcaption",
      facts([
        ["Model", model],
        ["Questions", wording],
        ["Labels", number(cases)],
        ["Labelled right", percent(accuracy)],
        ["How sure it was", `${percent(confidence)} on average`],
        ...actions.map(({ action, right, labels }) => [badge(action), `${number(right)} of ${number(labels)} right`]),
      ]),
    ),
  );
}

function demotion({ key }) {
  return action("button", "Back to shadow", tierErrors, async () => {
    showStatuses(await post("tier", { key, answer: "demote" }));
    tiers.focus({ preventScroll: true });
  });
}

function showStatuses(statuses) {
  const rate = ({ value, low, high }) =>
    value === null ? "not checked" : [percent(value), h("div.muted.small", `(${percent(low, "floor")} to ${percent(high, "ceil")})`)];
  const columns = {
    Tier: (row) => [h("b", row.tier), row.model !== row.tier && h("div.muted.small", row.model)],
    Question: (row) => [row.question, h("div.muted.small", row.tool)],
    Stage: (row) => badge(row.retired ? "not in use" : row.stage),
    Checked: (row) => [
      `${number(row.checked)} of ${number(row.offers)}`,
      !row.retired && h("div.muted.small", `${percent(row.share)} from now on`),
    ],
    Agreement: (row) => rate(row.agreement),
    "Miss rate": (row) => rate(row.miss_rate),
    Why: (row) => [h("p.muted", row.reason), !row.retired && row.stage !== "shadow" && demotion(row)],
  };
  const rows = statuses.map((row) => Object.values(columns).map((cell) => cell(row)));
  fill(
    tiers,
    statuses.length
      ? table(Object.keys(columns), rows, "table.stacks")
      : empty(
          "No tiers yet",
          "Give an agent Tiers as its decider, let it run, and close a window.",
          "decision-guards trust --ledger …",
        ),
  );
}
