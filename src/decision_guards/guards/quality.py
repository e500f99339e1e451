"""QualityJudge: scores a reply on each entry of a weighted rubric."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from langchain_core.decisions import Answer, ClassifierResponse, Score
from pydantic import BaseModel, ConfigDict, Field

from decision_guards.deciders.asking import Ask
from decision_guards.deciders.deciding import Decider, chosen, confidence
from decision_guards.formats.jsontext import as_text, plain
from decision_guards.guards.built_in import AsksDecider
from decision_guards.steps import Steps, arun, run

RUBRIC = {
    "accuracy": Score(
        instructions="How accurate is the reply?",
        criteria=["Wrong, or at odds with the context", "Partly wrong", "Correct"],
    ),
    "completeness": Score(
        instructions="How much of the request does the reply deal with?",
        criteria=["Off topic", "A partial answer", "A full answer, or a plain reason why there is none"],
    ),
    "clarity": Score(
        instructions="How clear is the reply?", criteria=["Incoherent", "Hard to follow", "Easy to understand"]
    ),
}


class Quality(BaseModel):
    model_config = ConfigDict(frozen=True)

    action: Literal["accept", "revise", "block"]
    score: float
    """The weighted mean of ``scores``."""
    scores: dict[str, float]
    """By entry, from 0 to 1."""
    confidence: float
    """For an accepted reply, that of the least sure entry. Otherwise, that of the surest among the weak ones."""
    critique: str | None = None
    answers: dict[str, Answer] = Field(default={}, repr=False)
    model: str | None = Field(default=None, repr=False)


class QualityJudge(AsksDecider):
    """Accepts a reply whose weighted score reaches ``accept``, unless an entry is under ``block``.

    A weighted score under ``block`` blocks the reply. Any other reply is to be revised.

    Args:
        rubric: By entry, a Score with levels of its own, worst first. By default accuracy, completeness and clarity.
        weights: By entry. One that is not listed weighs 1, and one that weighs 0 is not asked.
    """

    def __init__(
        self,
        decider: Decider = None,
        rubric: Mapping[str, Score] = RUBRIC,
        *,
        weights: Mapping[str, float] | None = None,
        accept: float = 0.7,
        block: float = 0.3,
    ) -> None:
        if not (isinstance(rubric, Mapping) and all(isinstance(entry, Score) for entry in rubric.values())):
            raise ValueError(
                "A rubric maps each entry's name to a Score(instructions=..., criteria=[worst, ..., best])."
            )
        if not isinstance(weights, Mapping | None):
            raise ValueError("weights= maps an entry's name to its weight, as in {'accuracy': 2}.")
        for name, weight in (weights or {}).items():
            if name not in rubric:
                raise ValueError(f"weights= names {name!r}, but the entries are {', '.join(rubric)}.")
            if not (isinstance(weight, int | float) and 0 <= weight < math.inf):
                raise ValueError(f"The weight of {name!r} must be a number from 0 up, not {weight!r:.40}.")
        if not 0 <= block <= accept <= 1:
            raise ValueError(f"The thresholds must keep 0 <= block <= accept <= 1, not {block} and {accept}.")
        super().__init__(decider)
        self.rubric, self.accept, self.block = dict(rubric), accept, block
        self.weights = {name: weight for name in rubric if (weight := (weights or {}).get(name, 1))}
        if not self.weights:
            raise ValueError("The rubric needs an entry that weighs more than 0.")
        self.questions = {f"quality.{name}": rubric[name] for name in self.weights}

    def judge(self, request: Any, reply: Any, context: Any = None) -> Quality:
        """``context`` is what the reply should rest on, such as passages or tool results."""
        return run(self._judge(request, reply, context))

    async def ajudge(self, request: Any, reply: Any, context: Any = None) -> Quality:
        return await arun(self._judge(request, reply, context))

    def _judge(self, request: Any, reply: Any, context: Any) -> Steps[Quality]:
        state = self.setup.masker.data(plain(self.state(request, reply, context)))
        return self.read((yield Ask(chosen(self.setup.decider), state, self.questions)))

    @staticmethod
    def state(request: Any, reply: Any, context: Any) -> dict[str, Any]:
        return {"request": request, **({"context": context} if context else {}), "reply": reply}

    def read(self, response: ClassifierResponse) -> Quality:
        answers = {name: response.scores[f"quality.{name}"] for name in self.weights}
        scores = {name: answer.score / (len(self.rubric[name].criteria) - 1) for name, answer in answers.items()}
        weighted = sum(scores[name] * weight for name, weight in self.weights.items())
        score = round(weighted / sum(self.weights.values()), 9)
        verdict = partial(Quality, score=score, scores=scores, answers=response.answers, model=response.model)
        if score >= self.accept and min(scores.values()) >= self.block:
            return verdict(action="accept", confidence=min(map(confidence, answers.values())))
        weak = sorted((name for name in scores if scores[name] < self.accept), key=scores.__getitem__)
        return verdict(
            action="block" if score < self.block else "revise",
            confidence=max(confidence(answers[name]) for name in weak),
            critique=" ".join(self._cure(name, answers[name].score) for name in weak),
        )

    def _cure(self, name: str, score: float) -> str:
        levels = [as_text(level).rstrip(".") for level in self.rubric[name].criteria]
        return f'Its {name} is rated "{levels[min(round(score), len(levels) - 2)]}"; aim for "{levels[-1]}".'
