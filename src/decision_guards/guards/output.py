"""The output judge: masks the credentials in what a tool gave back, and leaves the rest as it was."""

import re
import traceback
from collections.abc import Container, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, Self

from langchain_core.decisions import BaseDecisionModel, Noul, NoulAnswer
from langchain_core.messages import ToolCall, ToolMessage

from decision_guards.deciders.asking import together
from decision_guards.evidence.secrets import Masker
from decision_guards.evidence.secrets.masker import Pass, TooLarge
from decision_guards.evidence.secrets.suspects import Suspect
from decision_guards.formats.tools import ToolSpec
from decision_guards.guards.built_in import BuiltInGuard, Reply, Settings, timed
from decision_guards.guards.failures import FailureClassifier
from decision_guards.run.view import Run
from decision_guards.steps import Steps, arun, aside, run
from decision_guards.verdict import OutputVerdict

QUESTIONS = {
    "output.credential": Noul(
        instructions="In the excerpt, <VALUE> stands for a hidden string. Is that string a secret credential?"
    )
}
CREDENTIAL_FROM = 0.9
LIMIT = 50_000_000
"""Characters in one output, over all of its parts."""

_MOST_QUESTIONS = 8
_LARGE = 100_000
_UNCHECKED = "The tool ran, but its output could not be checked for credentials, and was withheld."
_WITHHELD = (
    f"The tool ran, but its output is over {LIMIT:,} characters, too large to check for credentials, and was withheld. "
    "Ask for a smaller part of it."
)


class OutputJudge(BuiltInGuard):
    """Masks credentials in a tool's output.

    Args:
        exempt: Names or globs of tools whose output is left alone, such as a login whose token the agent needs.
        patterns: Regular expressions of your own. The group named ``secret`` is masked, or else the whole match.
        values: Known credentials, which are masked wherever they stand.
    """

    name = "output"

    def __init__(
        self,
        decider: BaseDecisionModel | str | None = None,
        *,
        exempt: Iterable[str] = (),
        patterns: Iterable[str | re.Pattern[str]] = (),
        values: Iterable[str] = (),
    ) -> None:
        self.exempt = (exempt,) if isinstance(exempt, str) else tuple(exempt)
        if wrong := [type(name).__name__ for name in self.exempt if not isinstance(name, str)]:
            raise ValueError(f"exempt holds the names of tools, or globs such as 'login_*', not {wrong[0]}.")
        self.masker = Masker(patterns, values)
        super().__init__(decider, masker=self.masker)

    def inheriting(self, shared: Settings) -> Self:
        return super().inheriting(replace(shared, masker=self.masker))

    def exempts(self, tool: str) -> bool:
        return any(tool == pattern or fnmatchcase(tool, pattern) for pattern in self.exempt)

    def judge(self, *, tool: str, output: Any, args: Any = None) -> OutputVerdict:
        """Mask what a tool returned, and classify it if it is a failure."""
        return run(timed(self._judge(tool, output, args)))

    async def ajudge(self, *, tool: str, output: Any, args: Any = None) -> OutputVerdict:
        """``judge`` for async code."""
        return await arun(timed(self._judge(tool, output, args)))

    def after_tool(self, call: ToolCall, output: Any, run: Run) -> Steps[OutputVerdict | None]:
        if self.exempts(call["name"]):
            return None
        raised = isinstance(output, BaseException)
        shown = "".join(traceback.format_exception(output)) if raised else output
        steps = self.steps(call["name"], shown, run.moment.keep)
        verdict = (yield aside(steps)) if isinstance(shown, str) and len(shown) > _LARGE else (yield from steps)
        if raised and not run.moment.shadow:  # this changes the exception itself
            verdict = verdict.model_copy(update={"output": self.masker.exception(output)})
        return verdict

    def after_fault(self, reason: str, *given: Any) -> OutputVerdict:
        call, output, _ = given
        withheld = with_content(output, _UNCHECKED)
        return OutputVerdict(action="withhold", judge="fallback", reasons=(reason,), tool=call["name"], output=withheld)

    def steps(self, tool: str, output: Any, keep: Container[int] = ()) -> Steps[OutputVerdict]:
        """Masking alone. Objects whose id is in `keep` are left as they are."""
        return timed(self._mask(tool, output, keep))

    def _judge(self, tool: str, output: Any, args: Any) -> Steps[OutputVerdict]:
        classifier = FailureClassifier().inheriting(self.settings)
        jobs: list[Steps[Any]] = [self._mask(tool, output, ()), classifier.steps(ToolSpec(tool), args, output)]
        masked, failure = yield from together(jobs)
        verdict: OutputVerdict = masked
        return verdict.model_copy(update={"failure_class": failure.failure_class, "advice": failure.advice})

    def _mask(self, tool: str, output: Any, keep: Container[int]) -> Steps[OutputVerdict]:
        if self.exempts(tool):
            return OutputVerdict(
                action="pass", judge="rule", reasons=("The tool is exempt.",), tool=tool, output=output
            )
        found = Pass(self.masker, keep, limit=LIMIT, with_suspects=self.settings.decider is not None)
        try:
            masked = found.data(output)
        except TooLarge:
            return OutputVerdict(
                action="withhold", reasons=(_WITHHELD,), tool=tool, output=with_content(output, _WITHHELD)
            )
        reasons = [f"Masked: {', '.join(sorted(found.kinds))}."] if masked is not output else []
        fields: dict[str, Any] = {}
        if found.suspects:
            values, fields = yield from self._consult(tool, found.suspects)
            if values:
                masked = Masker(values=values).data(masked, keep)
                why = "could not be asked about" if fields["judge"] == "fallback" else "took for a credential"
                reasons.append(f"Masked a value that the decider {why}.")
        action: Any = "pass" if masked is output else "mask"
        return OutputVerdict(action=action, reasons=tuple(reasons), tool=tool, output=masked, **fields)

    def _consult(self, tool: str, suspects: list[Suspect]) -> Steps[tuple[set[str], dict[str, Any]]]:
        """The suspects to mask, and who judged. Each label gets one question, and all share one request."""
        groups: dict[str, list[Suspect]] = {}
        for suspect in suspects:
            groups.setdefault(suspect.label, []).append(suspect)
        asked = list(groups.values())[:_MOST_QUESTIONS]
        replies = yield from together([self._ask({"tool": tool, "excerpt": g[0].context}, QUESTIONS) for g in asked])
        answered = [(reply, group) for reply, group in zip(replies, asked, strict=True) if reply is not None]
        values = {one.value for reply, group in answered if _chance(reply) >= CREDENTIAL_FROM for one in group}
        return values, max((reply for reply, _ in answered), key=_chance).fields if answered else {}


def _chance(reply: Reply) -> float:
    """With no answer a suspect is masked: a leak cannot be taken back."""
    answer = reply.response.answers["output.credential"] if reply.response else None
    return answer.noul if isinstance(answer, NoulAnswer) else 1.0


def with_content(output: Any, content: Any) -> Any:
    """Other content in place of an output, in the shape that the caller of a LangChain tool expects."""
    if isinstance(output, ToolMessage):
        return output.model_copy(update={"content": content, "artifact": None})
    return (content, None) if type(output) is tuple and len(output) == 2 else content
