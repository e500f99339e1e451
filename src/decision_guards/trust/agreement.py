"""Which answers a lower tier may offer, and what counts as agreeing with the top tier or as a miss."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self, TypeAlias

from langchain_core.decisions import Answer, Choice, ChoiceAnswer, NoulAnswer, Question, ScoreAnswer

from decision_guards.trust.reports import Outcome, chances_of, likeliest

MustCatch: TypeAlias = bool | float | tuple[float, float] | str | Collection[str]
"""Yes or no; the probability or level from which an answer counts; a range of those; or options of a Choice."""

# The answers that make a guard step in. The numbers are where the gate starts to doubt, or a coin toss if lower.
MUST_CATCH: Mapping[str, MustCatch] = {
    "gate.destructive": True,
    "gate.exfiltration": True,
    "gate.beyond_scope": True,
    "gate.requested": (0, 0.7),
    "gate.harm": 2,
    "output.credential": True,
    "failures.class": "permission",
    "loops.repeating": True,
    "loops.stuck": True,
    "loops.progress": (0, 1.5),
    "reflection.unanswered": True,
    "reflection.unsupported": True,
}


@dataclass(frozen=True)
class CatchRule:
    """The must-catch answers of one question: values from ``low`` to ``high``, or some options. By default, none."""

    low: float = math.inf
    high: float = math.inf
    options: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, rule: MustCatch) -> Self:
        match rule:
            case bool():
                return cls(0.5) if rule else cls(0.0, 0.5)
            case int() | float() if rule >= 0:
                return cls(float(rule))
            case (int() | float() as low, int() | float() as high) if 0 <= low <= high:
                return cls(float(low), float(high))
            case str():
                return cls(options=(rule,))
            case list() | tuple() | set() | frozenset() if all(isinstance(option, str) for option in rule):
                return cls(options=tuple(sorted(map(str, rule))))
        raise ValueError(f"must_catch[{name!r}] takes True, False, a number, (low, high) or options, not {rule!r:.60}.")

    def fits(self, question: Question) -> bool:
        """False if the rule could never match, as with a mistyped option."""
        if isinstance(question, Choice):
            return self.low == math.inf and set(self.options) <= question.criteria.keys()
        top = len(question.criteria) - 1 if question.type == "score" else 1
        return question.type != "box" and not self.options and not top < self.low < math.inf

    def catches(self, answer: Answer) -> bool:
        value = value_of(answer)
        return value in self.options if isinstance(value, str) else self.low <= value <= self.high

    def may_offer(self, answer: Answer, sure: float) -> bool:
        chances, side = chances_of(answer), self._side(answer)
        if isinstance(answer, ScoreAnswer) and self.low < math.inf:
            chance = sum(p for level, p in answer.probabilities.items() if not self.low <= level <= self.high)
        else:
            chance = chances[side] if self.low == math.inf else max(chances.values())
        return chance >= sure - 1e-9 and not self.catches(answer)

    def agree(self, one: Answer, other: Answer) -> bool:
        return self._side(one) == self._side(other)

    def _side(self, answer: Answer) -> Outcome:
        """Where a line is drawn, only the side of it matters."""
        return self.catches(answer) if self.low < math.inf else likeliest(chances_of(answer))


def value_of(answer: Answer) -> float | str:
    """The answer as one value: the option, the probability of yes, or the expected level."""
    if isinstance(answer, ChoiceAnswer):
        return answer.choice
    return answer.noul if isinstance(answer, NoulAnswer) else answer.score if isinstance(answer, ScoreAnswer) else ""
