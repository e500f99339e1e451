// Pieces that several views use.
import { fill, h } from "./dom.js";

const TONES = {
  good: ["allow", "accept", "stable", "active"],
  warn: ["review", "nudge", "revise", "advise", "retry"],
  bad: ["block", "stop", "withhold", "unrepairable"],
  info: ["mask", "repaired"],
};
export const tone = (word) => Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "neutral";
export const badge = (word, colour = tone(word)) => h(`span.badge.${colour}`, word);

export const number = (value) => value.toLocaleString("en");
export const counted = (count, one, many) => `${number(count)} ${count === 1 ? one : many}`;

/** Only all is 100%, and only none is 0%. Round a lower bound with "floor" and an upper with "ceil", so it stays true. */
export function percent(share, roundingMode = share > 0.999 ? "floor" : share < 0.001 ? "ceil" : "halfExpand") {
  const maximumFractionDigits = share > 0.99 || share < 0.01 ? 2 : 1;
  return share.toLocaleString("en", { style: "percent", maximumFractionDigits, roundingMode });
}
export const duration = (seconds) =>
  seconds >= 1 ? `${seconds.toFixed(1)} s` : `${(seconds * 1000).toFixed(seconds < 0.01 ? 2 : 0)} ms`;

export const view = (title, about, ...body) =>
  h("section.view", h("header", h("h1", { tabIndex: -1 }, title), h("p", about)), body);
export const group = (title, ...body) => h("section.group", h("h3", title), body);
export const field = (label, control) => h("label.field", h("span", label), control);
export const empty = (title, text, code) => h("div.empty", h("h2", title), h("p", text), code && h("pre", code));
export const tile = (name, value, colour) =>
  h(`div.card.tile${colour ? `.${colour}` : ""}`, h("dt", name), h("dd", value));
export const sentences = (list) =>
  list.length === 1
    ? h("p", list[0])
    : h(
        "ul",
        list.map((text) => h("li", text)),
      );
/** What came of a review, in the server's words. */
export const outcome = ({ tone, text }) => h(`p.notice.${tone}`, { role: "status" }, text);
export const errorBox = () => h("p.notice.bad", { role: "alert" });

export function facts(pairs) {
  const known = pairs.filter(([, value]) => value || value === 0);
  return h(
    "dl.facts",
    known.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

export function args(pairs) {
  if (!pairs.length) return h("p.muted", "No arguments");
  return h(
    "dl.args.mono",
    { tabIndex: 0 }, // it may scroll
    pairs.map(([name, text]) => [h("dt", name), h("dd", text)]),
  );
}

export function bar(name, probability, chosen) {
  const filled = h("div");
  filled.style.width = `${probability * 100}%`;
  return h(
    chosen ? "div.bar.chosen" : "div.bar",
    h("span", name),
    h("div.track", filled),
    h("span", probability.toFixed(2)),
  );
}

/** The probabilities of a Choice or a Score, a bar each. */
export function distribution(answer) {
  const chances = Object.entries(answer.probabilities ?? {});
  const top = Math.max(...chances.map(([, p]) => p));
  return chances.map(([key, p]) =>
    bar(answer.legend?.[key] ?? key, p, answer.choice ? key === answer.choice : p === top),
  );
}

/** A button that runs one request at a time, and shows its failure in `errors`. */
export function action(selector, label, errors, work) {
  const button = h(selector, { type: "button" }, label);
  button.onclick = async () => {
    if (button.ariaBusy || button.ariaDisabled) return;
    button.ariaBusy = "true"; // not `disabled`, which would drop the keyboard's focus
    fill(errors);
    try {
      await work();
    } catch (error) {
      fill(errors, error.message);
    }
    button.ariaBusy = null;
  };
  return button;
}
