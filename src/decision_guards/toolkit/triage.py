"""Triage: which lane a message belongs in, how its writer feels, and whether they want a human."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from langchain_core.decisions import Noul, NoulAnswer, Question, Score, ScoreAnswer
from langchain_core.runnables import Runnable
from pydantic import computed_field

from decision_guards.deciders.deciding import Decider
from decision_guards.toolkit.reader import CERTAIN, Classification, Reader

if TYPE_CHECKING:
    from decision_guards.toolkit.lanes import LaneMiddleware

QUESTIONS: dict[str, Question] = {
    "triage.sentiment": Score(instructions="How friendly is the writer?", criteria=["Upset", "Neutral", "Warm"]),
    "triage.human": Noul(instructions="Is the writer asking to speak to a human?"),
}


class Triaged(Classification):
    """A message's lane, its sentiment, and whether its writer wants a person."""

    @property
    def lane(self) -> str:
        return self.choice

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentiment(self) -> float:
        """From 0 (upset) through 1 (neutral) to 2 (warm)."""
        answer = self.answers.get("triage.sentiment")
        return answer.score if isinstance(answer, ScoreAnswer) else 1.0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def wants_human(self) -> bool:
        answer = self.answers.get("triage.human")
        return isinstance(answer, NoulAnswer) and answer.noul > 0.5


class Triage(Reader[Triaged]):
    """A ``Reader`` that sorts the user's latest message into one of ``lanes``, or into the ``catch_all`` lane."""

    _id = "triage.lane"
    _own_questions = QUESTIONS
    _reading = Triaged

    def __init__(
        self,
        decider: Decider = None,
        lanes: Mapping[str, str | None] | Iterable[str] = (),
        *,
        questions: Mapping[str, Any] | None = None,
        catch_all: str = "other",
    ) -> None:
        instructions = "What is the message mainly about?"
        super().__init__(decider, lanes, instructions=instructions, questions=questions, catch_all=catch_all)

    def edge(
        self, threshold: float = CERTAIN, *, unsure: str | None = None, human: str | None = None
    ) -> Runnable[Any, str]:
        """As for any ``Reader``. With ``human``, a person who wants one goes there, whatever their lane."""
        return self._edge(threshold, unsure, lambda reading: human if reading.wants_human else None, human)

    def middleware(self, tools: Mapping[str, Iterable[Any]], threshold: float = CERTAIN) -> "LaneMiddleware":
        """For ``create_agent``. ``tools`` gives each lane the tools that it keeps: names, globs or the tools."""
        from decision_guards.toolkit.lanes import LaneMiddleware

        return LaneMiddleware(self, tools, threshold)
