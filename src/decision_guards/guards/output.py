"""The output judge: masks the credentials in what a tool gave back, and leaves the rest as it was."""

import re
from collections.abc import Container, Iterable
from fnmatch import fnmatchcase
from typing import Any

from langchain_core.decisions import BaseDecisionModel

from decision_guards.evidence.secrets import Masker
from decision_guards.evidence.toolspec import ToolSpec
from decision_guards.guards.base import Guard, timed
from decision_guards.guards.failures import FailureClassifier
from decision_guards.steps import Steps, arun, run
from decision_guards.verdict import OutputVerdict

QUESTIONS: dict[str, Any] = {}


class OutputJudge(Guard):
    def __init__(
        self,
        decider: BaseDecisionModel | str | None = None,
        *,
        exempt: Iterable[str] = (),
        patterns: Iterable[str | re.Pattern[str]] = (),
        values: Iterable[str] = (),
    ) -> None:
        self.masker = Masker(patterns, values)
        self.exempt = (exempt,) if isinstance(exempt, str) else tuple(exempt)
        super().__init__(decider, masker=self.masker)

    def exempts(self, tool: str) -> bool:
        return any(fnmatchcase(tool, pattern) for pattern in self.exempt)

    def judge(self, *, tool: str, output: Any, args: Any = None) -> OutputVerdict:
        return run(timed(self._judge(tool, output, args)))

    async def ajudge(self, *, tool: str, output: Any, args: Any = None) -> OutputVerdict:
        return await arun(timed(self._judge(tool, output, args)))

    def steps(self, tool: str, output: Any, keep: Container[int] = ()) -> Steps[OutputVerdict]:
        return timed(self._mask(tool, output, keep))

    def _judge(self, tool: str, output: Any, args: Any) -> Steps[OutputVerdict]:
        verdict = yield from self._mask(tool, output, ())
        classifier = FailureClassifier().inheriting(self.settings)
        failure = yield from classifier.steps(ToolSpec(tool), args, verdict.output)
        return verdict.model_copy(update={"failure_class": failure.failure_class, "advice": failure.advice})

    def _mask(self, tool: str, output: Any, keep: Container[int]) -> Steps[OutputVerdict]:
        yield from ()
        masked = output if self.exempts(tool) else self.masker.data(output, keep)
        return OutputVerdict(action="pass" if masked is output else "mask", tool=tool, output=masked)
