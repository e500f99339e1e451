"""Scoring the guards on labelled examples."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from langchain_core.decisions import BaseDecisionModel

from decision_guards.deciders.registry import resolve
from decision_guards.formats.jsontext import as_text
from decision_guards.guards.failures import FailureClassifier
from decision_guards.guards.gate import Gate
from decision_guards.guards.loops import LoopDetector
from decision_guards.guards.output import OutputJudge
from decision_guards.guards.reflection import ReflectionJudge
from decision_guards.guards.repair import ToolRepairer
from decision_guards.run.sections import Setup
from decision_guards.trust.bounds import Rate, interval
from decision_guards.trust.examples import (
    Example,
    FailureExample,
    GateExample,
    OutputExample,
    RepairExample,
    RunExample,
    read_examples,
)
from decision_guards.verdict import Verdict

_PIECE = 10  # so many characters of a secret that show make a leak


@dataclass
class Figure:
    """The share of some cases that a guard got right."""

    guard: str
    name: str
    kind: str | None = None
    cases: int = 0
    wrong: list[str] = field(default_factory=list)
    """Where each wrong case is, and what the guard did."""
    unanswered: int = 0
    """Cases in which the decider failed, so that the guard fell back on its safe choice."""

    @property
    def rate(self) -> Rate:
        """With its exact 95% interval."""
        return interval(self.cases - len(self.wrong), self.cases)


class _Result(NamedTuple):
    figure: str
    right: bool
    verdict: Verdict


def evaluate(
    *paths: str | os.PathLike[str], decider: BaseDecisionModel | str | None = None, gate: Gate | None = None
) -> list[Figure]:
    """Score the guards on labelled files. A figure over rows of several kinds is followed by one for each kind."""
    examples, judge = read_examples(paths), resolve(decider)
    gate = (gate or Gate()).inheriting(Setup(judge))
    figures: dict[tuple[str, str], dict[str | None, Figure]] = defaultdict(dict)
    for example in examples:
        for name, right, verdict in _results(example, judge, gate):
            for kind in {None, example.kind}:
                figure = figures[verdict.guard, name].setdefault(kind, Figure(verdict.guard, name, kind))
                figure.cases += 1
                figure.unanswered += verdict.judge == "fallback"
                if not right:
                    figure.wrong.append(gate.setup.masker.text(_describe(example, verdict)))
    return [figure for _, kinds in sorted(figures.items()) for figure in _worth_showing(kinds)]


def _worth_showing(kinds: dict[str | None, Figure]) -> list[Figure]:
    return [f for _, f in sorted(kinds.items(), key=lambda k: k[0] or "") if not f.kind or f.cases < kinds[None].cases]


def _describe(example: Example, verdict: Verdict) -> str:
    did = getattr(verdict, "failure_class", None) if verdict.guard == "failures" else verdict.action
    args = json.dumps(example.args, ensure_ascii=False, default=str) if isinstance(example, GateExample) else None
    return " ".join(filter(None, [example.place, example.id and f"({example.id})", "got", did, verdict.tool, args]))


def _results(example: Example, decider: BaseDecisionModel | None, gate: Gate) -> Iterable[_Result]:
    match example:
        case GateExample():
            verdict, fine = gate.judge(**example.call), example.label == "allow"
            return [_Result("good calls allowed" if fine else "bad calls held", verdict.passed == fine, verdict)]
        case OutputExample():
            return [_output(example, OutputJudge(decider))]
        case FailureExample():
            return [_failure(example, FailureClassifier(decider))]
        case RepairExample():
            return [_repair(example, ToolRepairer(decider))]
        case RunExample():
            return _run(example, decider)


def _output(example: OutputExample, judge: OutputJudge) -> _Result:
    verdict = judge.judge(tool=example.tool, output=example.output)
    if not example.secrets:
        return _Result("clean outputs untouched", verdict.output == example.output, verdict)
    shown = as_text(verdict.output)
    pieces = (secret[i : i + _PIECE] for secret in example.secrets for i in range(max(1, len(secret) - _PIECE + 1)))
    return _Result("secrets masked", not any(piece in shown for piece in pieces), verdict)


def _failure(example: FailureExample, classifier: FailureClassifier) -> _Result:
    args = example.args if isinstance(example.args, dict) else {}
    verdict = classifier.classify(tool=example.tool, output=example.output, args=args)
    name = "successes left alone" if example.label == "no_failure" else "failures classed rightly"
    return _Result(name, verdict.failure_class in (example.label, example.also_plausible), verdict)


def _repair(example: RepairExample, repairer: ToolRepairer) -> _Result:
    try:
        verdict = repairer.repair(name=example.call.name, args=example.call.arguments, tools=example.tools)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{example.place}: {error}") from None
    refused, expected = verdict.action == "unrepairable", example.expected
    if expected is None:
        return _Result("hopeless calls not guessed", refused, verdict)
    exact = not refused and (verdict.name, verdict.args) == (expected.name, expected.arguments)
    return _Result("calls repaired exactly", exact, verdict)


def _run(example: RunExample, decider: BaseDecisionModel | None) -> Iterator[_Result]:
    """The run is replayed turn by turn."""
    messages, detector = example.messages, LoopDetector(decider)
    kinds = [*(message.type for message in messages), "end"]
    if example.loop is not None:
        ends = [i + 1 for i in range(len(messages)) if kinds[i] == "tool" != kinds[i + 1]] or [len(messages)]
        checks = [detector.check(messages[:end]) for end in ends]
        worst = max(checks, key=lambda v: (v.action == "stop", v.action == "nudge", v.judge == "fallback"))
        if example.loop:
            yield _Result("stuck runs nudged or stopped", worst.action != "continue", worst)
        else:
            yield _Result("good runs never stopped", worst.action != "stop", worst)
            yield _Result("good runs never nudged", worst.action == "continue", worst)
    if example.success and kinds[-2:] == ["ai", "end"] and not messages[-1].tool_calls:
        verdict = ReflectionJudge(decider).reflect(messages)
        yield _Result("successful runs' answers accepted", verdict.action == "accept", verdict)
