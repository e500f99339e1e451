"""Reader: one Choice over described options, with other questions riding in the same request."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, Literal

from langchain_core.decisions import Answer, Choice, Question
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypeVar

from decision_guards.deciders.deciding import Decider, chosen, confidence, parse_questions
from decision_guards.deciders.protocol import over_limit
from decision_guards.errors import DeciderError
from decision_guards.steps import Steps, arun, run
from decision_guards.toolkit.base import ask, fraction, subject_of, under

logger = logging.getLogger("decision_guards")

CERTAIN = 0.7


class Classification(BaseModel):
    """The option that a ``Reader`` picked, and how sure the decider was."""

    model_config = ConfigDict(frozen=True)

    choice: str
    """The likeliest option, however unsure the decider is: look at ``certain()`` before you act on it."""
    confidence: float = 0.0
    probabilities: dict[str, float] = Field(default={}, repr=False)
    answers: dict[str, Answer] = Field(default={}, repr=False)
    """Every answer of the request, by question id."""
    model: str | None = Field(default=None, repr=False)

    def certain(self, threshold: float = CERTAIN) -> bool:
        """Whether the confidence reaches the threshold."""
        return self.confidence >= fraction("threshold", threshold)


R = TypeVar("R", bound=Classification, default=Classification)


class Reader(Runnable[Any, R], Generic[R]):
    """Picks one of ``options`` (names, or names with descriptions) for text, data, messages or a graph's state.

    Args:
        questions: Further questions, by id. Their answers are in the result's ``answers``.
        catch_all: The option for whatever fits no other. It is added if ``options`` lacks it.
    """

    _id = "reader.choice"
    _own_questions: Mapping[str, Question] = {}
    _reading: type[Classification] = Classification

    def __init__(
        self,
        decider: Decider = None,
        options: Mapping[str, str | None] | Iterable[str] = (),
        *,
        instructions: str = "Which option describes the text best?",
        questions: Mapping[str, Any] | None = None,
        catch_all: str = "other",
    ) -> None:
        self.decider, self.catch_all = chosen(decider), catch_all
        self.options = _described(options, catch_all)
        choice = Choice(instructions=instructions, criteria=dict(self.options))
        if excess := over_limit(choice):
            raise ValueError(f"There are {excess}. Group them, and ask for the group first.")
        own, riders = {self._id: choice, **self._own_questions}, parse_questions(questions) if questions else {}
        if clash := own.keys() & riders.keys():
            raise ValueError(f"{type(self).__name__} has its own question {min(clash)!r}. Give yours another id.")
        self.questions: dict[str, Question] = {**own, **riders}

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> R:
        """Classify the input. The result has ``choice``, ``confidence``, ``certain()`` and ``answers``."""
        with under(config):
            return run(self.steps(input))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> R:
        """``invoke`` for async code."""
        with under(config):
            return await arun(self.steps(input))

    def edge(self, threshold: float = CERTAIN, *, unsure: str | None = None) -> Runnable[Any, str]:
        """For ``add_conditional_edges``: the choice, or ``unsure`` (the catch-all) if it is in doubt or fails."""
        return self._edge(threshold, unsure, lambda reading: None)

    def steps(self, given: Any) -> Steps[R]:
        subject = subject_of(given)
        if subject is None or (isinstance(subject, str) and not subject.strip()):  # such as a picture with no words
            return self._reading(choice=self.catch_all)  # type: ignore[return-value]
        response = yield from ask(self.decider, subject, self.questions)
        answer = response.choices[self._id]
        return self._reading(  # type: ignore[return-value]
            choice=answer.choice,
            confidence=confidence(answer),
            probabilities=answer.probabilities,
            answers=response.answers,
            model=response.model,
        )

    def _edge(
        self, threshold: float, unsure: str | None, first: Callable[[R], str | None], *more: str | None
    ) -> Runnable[Any, str]:
        fraction("threshold", threshold)
        fallback = unsure or self.catch_all

        def route(state: Any) -> Steps[str]:
            try:
                reading = yield from self.steps(state)
            except DeciderError as error:
                logger.warning("%s routes to %r, for want of an answer. %s", self.get_name(), fallback, error)
                return fallback
            return first(reading) or (reading.choice if reading.certain(threshold) else fallback)

        async def aroute(state: Any) -> str:
            return await arun(route(state))

        def sroute(state: Any) -> str:
            return run(route(state))

        # LangGraph reads the destinations from this, to draw them and to refuse a graph that lacks one.
        sroute.__annotations__["return"] = Literal[tuple(filter(None, (*self.options, fallback, *more)))]
        return RunnableLambda(sroute, aroute, name=self.get_name())


def _described(options: Mapping[str, str | None] | Iterable[str], catch_all: str) -> dict[str, str | None]:
    if isinstance(options, str):
        raise TypeError(f"Give a list of options or a mapping to their descriptions, not the one string {options!r}.")
    described = dict(options) if isinstance(options, Mapping) else dict.fromkeys(options)
    if not described.keys() - {catch_all}:
        raise ValueError("Give something to choose from, as in {'billing': 'Charges, invoices and refunds'}.")
    for name in (*described, catch_all):
        if not (name and isinstance(name, str)):
            raise ValueError(f"The name of an option is some text, not {name!r:.40}.")
    described.setdefault(catch_all, "Something else")
    return described
