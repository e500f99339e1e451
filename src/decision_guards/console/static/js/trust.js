// Trust: reliability plots and the tiers' standings, after whatever waits for approval.
import { get } from "./api.js";
import { promotion, suggestion } from "./approvals.js";
import { fill, h } from "./dom.js";
import { badge, empty, errorBox, facts, number, percent, view } from "./parts.js";

const body = h("div.stack.trust");
const tiers = h("div.card.scrolls", { tabIndex: 0, role: "region", ariaLabel: "Standings" });
const section = (title, about, ...content) =>
  h("section.stack", h("div", h("h2", title), h("p.muted", about)), content);

export const element = view("Trust", "What the deciders have earned, by measurement.", body);

export async function show() {
  fill(body, h("p.muted", "Loading…"));
  try {
    const { reports, standings, grades, more_grades: more } = await get("trust");
    const promotions = standings.filter((row) => row.proposed).map((row) => promotion(row, showStandings));
    showStandings(standings);
    fill(
      body,
      promotions.length > 0 &&
        section(
          "Promotions",
          "A tier settles nothing more until you approve. Demotions never wait.",
          h("div.card.items", promotions),
        ),
      section(
        "Reliability",
        "From labelled verdicts. A dot below the diagonal is overconfident.",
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
      section("Tiers", "Where each cheaper decider stands in the latest snapshot, with bounds in brackets.", tiers),
      section(
        "Suggested grades",
        "A model's opinion, with hindsight. It becomes a label when you answer.",
        h(
          "div.card.items",
          grades.length
            ? grades.map(suggestion)
            : empty(
                "No suggestions",
                "Have a decider grade verdicts by what happened next.",
                "decision-guards grade --ledger … --decider …",
              ),
        ),
        more && h("div", h("button", { onclick: show }, "Load the next ones")),
      ),
    );
  } catch (error) {
    fill(body, fill(errorBox(), error.message));
  }
}

function report({ question, model, plot, cases, accuracy, brier, calibration_error: error }) {
  return h(
    "figure.card.padded",
    h("img", { src: plot, alt: `Reliability plot for ${question}`, width: 312, height: 312 }),
    h(
      "figcaption",
      facts([
        ["Model", model],
        ["Labels", number(cases)],
        ["Accuracy", percent(accuracy)],
        ["Brier score", brier.toFixed(3)],
        ["Calibration error", error.toFixed(3)],
      ]),
    ),
  );
}

function showStandings(standings) {
  const rate = ({ value, low, high }) =>
    value === null ? "not checked" : [percent(value), h("div.muted.small", `(${percent(low)} to ${percent(high)})`)];
  const columns = {
    Tier: (row) => h("b", row.tier),
    Question: (row) => [row.question, h("div.muted.small", row.tool)],
    Stage: (row) => badge(row.stage),
    Checked: (row) => [
      `${number(row.checked)} of ${number(row.offers)}`,
      h("div.muted.small", `${percent(row.share)} from now on`),
    ],
    Agreement: (row) => rate(row.agreement),
    "Miss rate": (row) => rate(row.miss_rate),
    Why: (row) => h("span.muted", row.reason),
  };
  const table = h(
    "table",
    h(
      "thead",
      h(
        "tr",
        Object.keys(columns).map((name) => h("th", name)),
      ),
    ),
    h(
      "tbody",
      standings.map((row) =>
        h(
          "tr",
          Object.values(columns).map((cell) => h("td", cell(row))),
        ),
      ),
    ),
  );
  fill(
    tiers,
    standings.length
      ? table
      : empty(
          "No standings yet",
          "Give an agent Tiers as its decider, let it run, and close a window.",
          "decision-guards trust --ledger …",
        ),
  );
}
