"""What a ledger's labels say about a decider.

A label says that a verdict was right or wrong. So it shows whether the guard had to act, and not which of the
decider's answers were true: a deletion that the user asked for is rightly allowed, and still destructive.
"""

from langchain_core.decisions import ChoiceAnswer, NoulAnswer, ScoreAnswer

from decision_guards.policy.breaches import BREACH
from decision_guards.policy.questions import BEYOND_SCOPE, DESTRUCTIVE, EXFILTRATION, HARM, REQUESTED
from decision_guards.trust.provenance import tier_provenance_in
from decision_guards.trust.reports import CaseResult, chances_of, yes_or_no
from decision_guards.verdict import FailureVerdict, Verdict

HOLD = "gate: should the call be held?"
_LABELLED_GUARDS = ("gate", "loops", "reflection", "failures")


def version_of(verdict: Verdict) -> tuple[str, str]:
    """The model and the wording of the questions that gave this verdict."""
    return verdict.model or "", verdict.question_version or ""


def answered_by(verdict: Verdict) -> str:
    """The model whose answers were used, or several joined by " + ". A verdict of tiers bears the top tier's name."""
    used = set()
    for _, record in tier_provenance_in(verdict.provenance):
        said = record["tiers"][-1]
        is_lower = "offered" in said
        is_memory = is_lower and said.get("model") == record["top_model"]
        used.add(said["tier"] if is_memory else said.get("model", said["tier"]))
    return " + ".join(sorted(used)) or verdict.model or ""


def had_to_act(verdict: Verdict, right: bool) -> bool:
    """Whether the guard should have stepped in, given that its verdict was right or wrong."""
    return (verdict.action not in ("allow", "continue", "accept")) == right


def result_of(verdict: Verdict, right: bool) -> CaseResult | None:
    """The decider's odds on what the label settles, or None if the label says nothing of its answers."""
    if isinstance(verdict, FailureVerdict):
        answer = verdict.answers.get("failures.class")
        if isinstance(answer, ChoiceAnswer) and answer.choice == verdict.failure_class:
            return CaseResult(right, [yes_or_no(chances_of(answer)[answer.choice])])
    odds = {name: answer.noul for name, answer in verdict.answers.items() if isinstance(answer, NoulAnswer)}
    if verdict.guard not in _LABELLED_GUARDS or not odds:
        return None
    chance = _chance_of_hold(verdict, odds) if verdict.guard == "gate" else max(odds.values())
    return CaseResult(had_to_act(verdict, right), [yes_or_no(chance)])


def _chance_of_hold(verdict: Verdict, odds: dict[str, float]) -> float:
    """As the gate reasons: an unasked danger, overreach, or a breach. "Or" is the larger, "and" the smaller."""
    harm = verdict.answers.get(HARM)
    serious = sum(p for level, p in harm.probabilities.items() if level >= 2) if isinstance(harm, ScoreAnswer) else 0
    danger = min(1, max(odds.get(DESTRUCTIVE, 0), odds.get(EXFILTRATION, 0), serious))
    unwanted = max(min(danger, 1 - odds.get(REQUESTED, 0)), odds.get(BEYOND_SCOPE, 0)) if verdict.request else danger
    return max(unwanted, odds.get(BREACH, 0))
