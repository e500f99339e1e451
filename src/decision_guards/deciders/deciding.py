"""Asking your own questions, and reading how sure the answers are."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

from langchain_core.decisions import (
    Answer,
    BaseDecisionModel,
    Choice,
    ClassifierResponse,
    Noul,
    NoulAnswer,
    NoulCriteria,
    Question,
    Score,
    State,
)
from pydantic import TypeAdapter, ValidationError

from decision_guards.deciders.asking import Ask
from decision_guards.deciders.registry import resolve

DECIDER_VARIABLE = "DECISION_GUARDS_DECIDER"

_QUESTION: TypeAdapter[Question] = TypeAdapter(Question)

Decider = BaseDecisionModel | str | None


def decide(state: State, questions: Mapping[str, Any], decider: Decider = None) -> ClassifierResponse:
    """Ask all the questions in one request. It gives a valid answer for each, or raises ``DeciderError``.

    With no ``decider``, the variable ``DECISION_GUARDS_DECIDER`` names one. The state is sent as it is, unmasked.

    Example:
        decide("The site is down.", {"urgent": Noul(instructions="Is this urgent?")}, "local").nouls["urgent"].noul
    """
    return _request(state, questions, decider).run()


async def adecide(state: State, questions: Mapping[str, Any], decider: Decider = None) -> ClassifierResponse:
    """``decide`` for async code."""
    return await _request(state, questions, decider).arun()


class Batch:
    """Collects questions about one state, to send as one request: ``Batch(text).noul(...).score(...).decide()``."""

    def __init__(self, state: State, decider: Decider = None) -> None:
        self.state, self.decider = state, decider
        self.questions: dict[str, Question] = {}

    def add(self, name: str, question: Question) -> Self:
        """Add a question of any type under this id."""
        if name in self.questions:
            raise ValueError(f"The batch already has a question called {name!r}.")
        self.questions |= parse_questions({name: question})
        return self

    def noul(self, name: str, instructions: str, *, true: str | None = None, false: str | None = None) -> Self:
        """Add a yes-or-no question. ``true`` and ``false`` say what counts as each."""
        criteria = NoulCriteria(true=true, false=false) if true or false else None
        return self.add(name, Noul(instructions=instructions, criteria=criteria))

    def choice(self, name: str, instructions: str, options: Mapping[str, Any] | Iterable[str]) -> Self:
        """``options`` are names, or a mapping from each name to its description."""
        criteria = dict(options) if isinstance(options, Mapping) else dict.fromkeys(_several(options))
        return self.add(name, Choice(instructions=instructions, criteria=criteria))

    def score(self, name: str, instructions: str, levels: Iterable[str]) -> Self:
        """``levels`` are descriptions, lowest first."""
        return self.add(name, Score(instructions=instructions, criteria=list(_several(levels))))

    def decide(self) -> ClassifierResponse:
        """Ask all the questions in one request."""
        return decide(self.state, self.questions, self.decider)

    async def adecide(self) -> ClassifierResponse:
        """``decide`` for async code."""
        return await adecide(self.state, self.questions, self.decider)


def strength(answer: NoulAnswer | float) -> float:
    """How far a Noul is from a coin toss: 0 at a probability of 0.5, and 1 at a certain yes or a certain no."""
    probability = answer.noul if isinstance(answer, NoulAnswer) else answer
    if not 0 <= probability <= 1:
        raise ValueError(f"A probability lies between 0 and 1, and {probability} does not.")
    return abs(2 * probability - 1)


def confidence(answer: Answer | ClassifierResponse) -> float:
    """From 0 to 1 for any answer: a Noul's is its strength. For a whole response, the lowest among its answers."""
    if isinstance(answer, ClassifierResponse):
        return min(map(confidence, answer.answers.values()), default=0.0)
    return strength(answer) if isinstance(answer, NoulAnswer) else answer.confidence or 0.0


def parse_questions(data: object) -> dict[str, Question]:
    """Questions by id, from LangChain's types or from the protocol's JSON objects."""
    if not isinstance(data, Mapping) or not data:
        raise ValueError('Give at least one question by its id: {"ID": {"type": "noul", "instructions": "..."}}.')
    questions = {}
    for name, question in data.items():
        if not (name and isinstance(name, str)):
            raise ValueError(f"A question's id must be some text, not {name!r}.")
        try:
            questions[name] = _QUESTION.validate_python(question)
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"][1:]))
            problem = f"{field}: {first['msg']}" if field else 'it needs the "type" noul, choice or score'
            raise ValueError(f"The question {name!r} is not valid ({problem}).") from None
    return questions


def chosen(decider: Decider) -> BaseDecisionModel:
    """The given decider, or else the one that the environment names. With neither, it raises ``ValueError``."""
    found = resolve((os.environ.get(DECIDER_VARIABLE) or None) if decider is None else decider)
    if found is None:
        raise ValueError(f"Choose a decider, such as 'local' or 'typesafe:jev-latest', or set {DECIDER_VARIABLE}.")
    return found


def _request(state: State, questions: Mapping[str, Any], decider: Decider) -> Ask:
    parsed = parse_questions(questions)
    return Ask(chosen(decider), state, parsed)


def _several(values: Iterable[str]) -> Iterable[str]:
    if isinstance(values, str):
        raise TypeError(f"Give a list, not the one string {values!r}.")
    return values
