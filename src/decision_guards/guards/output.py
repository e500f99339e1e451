"""The output judge: masks the credentials in what a tool gave back, and leaves the rest as it was."""

import re
import traceback
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, Self

from langchain_core.decisions import BaseDecisionModel, Noul, NoulAnswer
from langchain_core.messages import ToolCall, ToolMessage

from decision_guards.deciders.asking import together
from decision_guards.evidence.actions.reading import read_action
from decision_guards.evidence.actions.revealing import handles_in, may_reveal, revealed_by
from decision_guards.evidence.secrets import Masker
from decision_guards.evidence.secrets.masker import Pass, TooLarge
from decision_guards.evidence.secrets.personal import Kind
from decision_guards.evidence.secrets.suspects import Suspect
from decision_guards.formats.jsontext import printed_texts
from decision_guards.formats.tools import ToolSpec
from decision_guards.guards.built_in import BuiltInGuard, Reply, timed
from decision_guards.guards.failures import FailureClassifier
from decision_guards.run.sections import Setup
from decision_guards.run.view import Moment, Run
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
_ANY_WINDOW, _CHARACTERS_A_TOKEN = 750_000, 4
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
        personal: Kinds of personal data to mask too: ``card``, ``bank_account``, ``national_id``, ``email``, ``phone``.
        max_characters: A longer output is cut to its start and end. So is one that cannot fit the model's window.
    """

    name = "output"

    def __init__(
        self,
        decider: BaseDecisionModel | str | None = None,
        *,
        exempt: Iterable[str] = (),
        patterns: Iterable[str | re.Pattern[str]] = (),
        values: Iterable[str] = (),
        personal: Iterable[Kind] = (),
        max_characters: int = 750_000,
    ) -> None:
        if type(max_characters) is not int or max_characters < 100:
            raise ValueError(f"max_characters is a whole number from 100 up, not {max_characters!r}.")
        self.max_characters = max_characters
        self.exempt = (exempt,) if isinstance(exempt, str) else tuple(exempt)
        if wrong := [type(name).__name__ for name in self.exempt if not isinstance(name, str)]:
            raise ValueError(f"exempt holds the names of tools, or globs such as 'login_*', not {wrong[0]}.")
        self.masker = Masker(patterns, values, personal)
        super().__init__(decider, masker=self.masker)

    def inheriting(self, shared: Setup) -> Self:
        return super().inheriting(replace(shared, masker=self.masker))

    def exempts(self, tool: str) -> bool:
        return any(tool == pattern or fnmatchcase(tool, pattern) for pattern in self.exempt)

    def judge(self, *, tool: str, output: Any, args: Any = None) -> OutputVerdict:
        """Mask what a tool returned, and classify it if it is a failure."""
        return run(timed(self._judge(tool, output, args)))

    async def ajudge(self, *, tool: str, output: Any, args: Any = None) -> OutputVerdict:
        """``judge`` for async code."""
        return await arun(timed(self._judge(tool, output, args)))

    def after_tool(self, call: ToolCall, output: Any, run: Run) -> Steps[OutputVerdict] | None:
        if self.exempt and self.exempts(call["name"]):
            return None
        shown = "".join(traceback.format_exception(output)) if isinstance(output, BaseException) else output
        masker = self._masker_for(call["name"], call["args"], shown, run.tools)
        is_short = type(output) is str and len(output) <= _LARGE
        if is_short and not masker.spans(output, with_suspects=self.setup.decider is not None):
            return None
        return self._mask_result(call["name"], output, shown, masker, run.moment)

    def _mask_result(self, tool: str, output: Any, shown: Any, masker: Masker, moment: Moment) -> Steps[OutputVerdict]:
        steps = timed(self._mask(tool, shown, moment.keep, masker))
        verdict: OutputVerdict
        verdict = (yield aside(steps)) if isinstance(shown, str) and len(shown) > _LARGE else (yield from steps)
        if isinstance(output, BaseException) and not moment.shadow:  # this changes the exception itself
            verdict = verdict.model_copy(update={"output": self.masker.exception(output)})
        return verdict

    def after_fault(self, reason: str, *given: Any) -> OutputVerdict:
        call, output, _ = given
        withheld = with_content(output, _UNCHECKED)
        return OutputVerdict(action="withhold", judge="fallback", reasons=(reason,), tool=call["name"], output=withheld)

    def _judge(self, tool: str, output: Any, args: Any) -> Steps[OutputVerdict]:
        classifier = FailureClassifier().inheriting(self.setup)
        jobs: list[Steps[Any]] = [
            self._mask(tool, output, (), self._masker_for(tool, args, output, {})),
            classifier.steps(ToolSpec(tool), args, output),
        ]
        masked, failure = yield from together(jobs)
        verdict: OutputVerdict = masked
        return verdict.model_copy(update={"failure_class": failure.failure_class, "advice": failure.advice})

    def cut(self, tool: str | None, content: Any, window: int | None = None) -> OutputVerdict | None:
        """The verdict on text or content blocks that are too long. ``window`` is the model's, in tokens."""
        room = min(_ANY_WINDOW, window * _CHARACTERS_A_TOKEN if window else _ANY_WINDOW)
        blocks = content if isinstance(content, list) else [content]
        sizes = list(map(_size_of, blocks))
        if sum(sizes) <= min(room, self.max_characters):
            return None
        share = min(self.max_characters, room // 4) / sum(sizes)  # the rest of the run needs room too
        short = [
            _shortened(block, int(size * share)) if size else block for block, size in zip(blocks, sizes, strict=True)
        ]
        reason = f"The output has {sum(sizes):,} characters, and was cut to its start and end."
        return OutputVerdict(
            action="cut", reasons=(reason,), tool=tool, output=short if blocks is content else short[0]
        )

    def _masker_for(self, tool: str, args: Any, output: Any, tools: Mapping[str, ToolSpec]) -> Masker:
        secrets: list[str] = []
        if isinstance(args, Mapping) and may_reveal(tool, args):
            secrets = revealed_by(read_action(tools.get(tool) or ToolSpec(tool), args), printed_texts(output))
        text = output if isinstance(output, str) else _as_text(output)
        spared = list(handles_in(text, tool, tools)) if tools and "oken" in text else []
        return self.masker.adjusted(secrets, spared) if secrets or spared else self.masker

    def _mask(self, tool: str, output: Any, keep: Container[int], masker: Masker) -> Steps[OutputVerdict]:
        if self.exempts(tool):
            return OutputVerdict(
                action="pass", judge="rule", reasons=("The tool is exempt.",), tool=tool, output=output
            )
        found = Pass(masker, keep, limit=LIMIT, with_suspects=self.setup.decider is not None)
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


def _as_text(output: Any) -> str:
    with suppress(RecursionError):
        return str(output) if type(output) in (dict, list, tuple) else ""
    return ""


def _chance(reply: Reply) -> float:
    """With no answer a suspect is masked: a leak cannot be taken back."""
    answer = reply.response.answers["output.credential"] if reply.response else None
    return answer.noul if isinstance(answer, NoulAnswer) else 1.0


def _size_of(block: Any) -> int:
    return len(block) if isinstance(block, str) else len(block.get("text") or "") if isinstance(block, dict) else 0


def _shortened(block: Any, size: int) -> Any:
    text = block if isinstance(block, str) else block["text"]
    missing = len(text) - size // 2 * 2
    note = f"\n[... {missing:,} characters are truncated here. Ask for a smaller part: a range, a filter or a page.]\n"
    short = text[: size // 2] + note + text[len(text) - size // 2 :] if missing > len(note) else text
    return short if isinstance(block, str) else {**block, "text": short}


def with_content(output: Any, content: Any) -> Any:
    """Other content in place of an output, in the shape that the caller of a LangChain tool expects."""
    if isinstance(output, ToolMessage):
        return output.model_copy(update={"content": content, "artifact": None})
    return (content, None) if type(output) is tuple and len(output) == 2 else content
