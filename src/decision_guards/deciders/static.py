"""A decider with fixed answers, for tests."""

from collections.abc import Mapping
from typing import Any

from langchain_core.decisions import (
    Answer,
    BaseDecisionModel,
    Choice,
    ClassifierRequest,
    ClassifierResponse,
    NoulAnswer,
    Question,
    Score,
    State,
)
from pydantic import Field

from decision_guards.deciders.answers import choice_answer, score_answer
from decision_guards.deciders.asking import unmerge
from decision_guards.errors import DeciderError


class Static(BaseDecisionModel):
    """Answers by question id: ``Static({"gate.destructive": 0.95})``.

    A value is a probability for a Noul, an option for a Choice, a level for a Score, a whole answer, or a function
    from the state to one of those. A question that is not listed gets no, the first option or the lowest level.
    """

    model: str = "static"
    answers: dict[str, Any] = Field(default_factory=dict)
    requests: list[Any] = Field(default_factory=list, repr=False)
    """Every request so far, each with its ``state`` and ``questions``."""

    def __init__(self, answers: Mapping[str, Any] | None = None, **fields: Any) -> None:
        super().__init__(**{"answers": dict(answers or {}), **fields})

    @property
    def _provider(self) -> str:
        return "static"

    def _classify(self, state: State, questions: dict[str, Question]) -> ClassifierResponse:
        self.requests.append(ClassifierRequest(state=state, questions=questions))
        answers = {name: self._answer(*unmerge(state, name, question)) for name, question in questions.items()}
        return ClassifierResponse(model=self.model, answers=answers)

    def _answer(self, state: Any, name: str, question: Question) -> Answer:
        value = self.answers.get(name)
        value = value(state) if callable(value) else value
        if hasattr(value, "type"):
            return value  # type: ignore[return-value]
        if isinstance(question, Choice):
            chosen = next(iter(question.criteria)) if value is None else value
            if chosen not in question.criteria:
                raise DeciderError(f"{chosen!r} is not an option of {name!r}. Use one of {list(question.criteria)}.")
            return choice_answer({option: float(option == chosen) for option in question.criteria})
        number, top = 0 if value is None else value, len(question.criteria) - 1 if isinstance(question, Score) else 1
        if not (isinstance(number, int | float) and 0 <= number <= top):
            raise DeciderError(f"The answer to {name!r} must be a number from 0 to {top}, not {value!r}.")
        if isinstance(question, Score):
            return score_answer(question, [max(0, 1 - abs(level - number)) for level in range(top + 1)])
        return NoulAnswer(type="noul", noul=float(number))
