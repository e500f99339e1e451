"""Building answers from probabilities, and checking a response against its questions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from langchain_core.decisions import (
    Answer,
    Choice,
    ChoiceAnswer,
    ClassifierResponse,
    Noul,
    NoulAnswer,
    Question,
    Score,
    ScoreAnswer,
)
from pydantic import Field

from decision_guards.errors import DeciderError

TextQuestion: TypeAlias = Noul | Choice | Score

ABSTAINED = "abstained"
"""In the provenance of an answer, the key under which a decider says why it has no opinion."""


class UnanswerableError(DeciderError):
    """The request is at fault, so sending it again will not help."""


class UnfitError(UnanswerableError):
    """A server turned the request down, because its model is unfit for some of the questions."""


class ExplainedNoul(Noul):
    """A question about a state that holds tool output. A decider that can write gives a reason with its answer."""


class NotedResponse(ClassifierResponse):
    """A response that says, by question id, how each answer came about. Verdicts keep these notes."""

    provenance: dict[str, Any] = Field(default_factory=dict)


def abstained(response: ClassifierResponse, question_id: str) -> bool:
    """Whether the decider's notes say that this answer is only a placeholder."""
    notes = getattr(response, "provenance", {}).get(question_id)
    return isinstance(notes, Mapping) and ABSTAINED in notes


def reason_for(response: ClassifierResponse, question_id: str) -> str:
    """The reason that the decider gave for its answer, if any. Tiers keep it in the notes of their top tier."""
    notes = getattr(response, "provenance", {}).get(question_id)
    if isinstance(notes, Mapping) and notes.get("tiers"):
        notes = notes["tiers"][-1].get("notes")
    return str(notes.get("reason", "")) if isinstance(notes, Mapping) else ""


def text_questions(questions: Mapping[str, Question]) -> dict[str, TextQuestion]:
    """The questions, if there are any and a model that reads only text can answer them all."""
    if not questions:
        raise UnanswerableError("A request needs at least one question.")
    for name, question in questions.items():
        if not isinstance(question, TextQuestion):
            raise UnanswerableError(f"{name!r} is a {type(question).__name__}. Ask a Noul, a Choice or a Score.")
    return dict(questions)  # type: ignore[arg-type]


def answer_from(question: TextQuestion, weights: Sequence[float]) -> Answer:
    """The answer, from a weight for each option or level in order, or for yes and no."""
    total = sum(weights)
    probabilities = [weight / total for weight in weights]
    if isinstance(question, Choice):
        return choice_answer(dict(zip(question.criteria, probabilities, strict=True)))
    if isinstance(question, Score):
        return score_answer(question, probabilities)
    return NoulAnswer(type="noul", noul=probabilities[0])


def choice_answer(probabilities: Mapping[str, float]) -> ChoiceAnswer:
    """Picks the likeliest option. Its confidence is 0 for an even guess and 1 for certainty."""
    best = max(probabilities, key=probabilities.__getitem__)
    chance = 1 / len(probabilities)
    confidence = (probabilities[best] - chance) / (1 - chance) if chance < 1 else 1.0
    return ChoiceAnswer(
        type="choice", choice=best, probabilities=dict(probabilities), confidence=min(1, max(0, confidence))
    )


def score_answer(question: Score, probabilities: Sequence[float]) -> ScoreAnswer:
    """Gives the expected level. Its confidence falls as the probabilities spread over the levels."""
    levels = range(len(probabilities))
    best = max(levels, key=probabilities.__getitem__)
    widest = sum(abs(level - levels[-1] / 2) for level in levels) / len(levels)
    spread = sum(p * abs(level - best) for level, p in enumerate(probabilities))
    return ScoreAnswer(
        type="score",
        score=sum(level * p for level, p in enumerate(probabilities)),
        legend=dict(enumerate(question.criteria)),
        probabilities=dict(enumerate(probabilities)),
        confidence=min(1, max(0, 1 - spread / widest)),
    )


def likeliest_level(answer: ScoreAnswer) -> int:
    """The level with the highest probability; the lowest of them in a tie."""
    return max(sorted(answer.probabilities), key=answer.probabilities.__getitem__, default=round(answer.score))


def check_answers(questions: Mapping[str, Question], response: object) -> ClassifierResponse:
    """Return the response if it holds a valid answer for each question, and raise ``DeciderError`` if not."""
    if not isinstance(response, ClassifierResponse):
        raise DeciderError(f"The decider returned {type(response).__name__}, not a ClassifierResponse.")
    for name, question in questions.items():
        if name not in response.answers:
            raise DeciderError(f"The decider did not answer {name!r}.")
        if not fits(question, response.answers[name]):
            raise DeciderError(f"The decider's answer to {name!r} is not a valid {question.type}.")
    return response


def fits(question: Question, answer: Answer) -> bool:
    """Whether the answer has the question's type, and values that the question allows."""
    match question, answer:
        case Noul(), NoulAnswer():
            return _within(1, answer.noul)
        case Choice(), ChoiceAnswer():
            known = {answer.choice, *answer.probabilities} <= question.criteria.keys()
            return known and _within(1, answer.confidence, *answer.probabilities.values())
        case Score(), ScoreAnswer():
            top = len(question.criteria) - 1
            levels_known = _within(top, answer.score, *answer.probabilities)
            return levels_known and _within(1, answer.confidence, *answer.probabilities.values())
    return question.type == "box" == getattr(answer, "type", None)


def _within(top: float, *values: object) -> bool:
    return all(isinstance(v, int | float) and math.isfinite(v) and 0 <= v <= top + 1e-6 for v in values)
