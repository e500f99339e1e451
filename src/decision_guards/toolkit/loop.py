"""StructuredStateLoop: observe, decide, act, on a page or screen that can list its elements."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from langchain_core.decisions import Choice, Noul, Question

from decision_guards.deciders.deciding import Decider, chosen, confidence
from decision_guards.deciders.protocol import MAX_OPTIONS
from decision_guards.errors import DeciderError
from decision_guards.formats.tools import ToolSpec
from decision_guards.guards.gate import Gate
from decision_guards.policy.facts import Facts
from decision_guards.run.journal import Journal
from decision_guards.run.sections import Attempt, Setup
from decision_guards.steps import Do, Steps, arun, run
from decision_guards.toolkit.base import MASKER, ask, fraction, positive
from decision_guards.verdict import GateVerdict

Status: TypeAlias = Literal["reached", "done", "stuck", "unsure", "held", "blocked", "out_of_steps", "no_answer"]
"""``reached``: the page shows the goal. ``done``: nothing is left to do, but the page does not confirm it.
``stuck``: no element helps, or an action would be repeated on the same page. ``held``, ``blocked``: by the gate."""

_ENDS = {"done": "Nothing is left to do", "none": "Something else"}
_OBSERVATION = 'observe() must give {"text": "...", "elements": [{"id": "...", "label": "..."}]}.'


@dataclass(frozen=True)
class PageAction:
    """One thing to do to an element of the page."""

    kind: str
    """The element's ``action``: ``click`` unless it says otherwise."""
    target: Any
    """The element's ``id``."""
    label: str
    value: str | None = field(default=None, repr=False)
    """For ``type``, one of the run's inputs."""


@dataclass(frozen=True)
class LoopResult:
    """Why a ``StructuredStateLoop`` ended, and what it did."""

    status: Status
    reason: str
    actions: tuple[PageAction, ...]
    """Those that were carried out."""
    verdicts: tuple[GateVerdict, ...] = field(repr=False)


class StructuredStateLoop:
    """Works towards a goal with one request a step. Each action has a target, and passes the gate first.

    Args:
        observe: Gives ``{"text": ..., "elements": [{"id": ..., "label": ..., "action": "click"}]}``.
        act: Carries out an action, which has a ``kind``, ``target``, ``label`` and ``value``.
        gate: It sees a click on "Delete account" as a call of ``click.delete_account``, and inherits the decider.
        approve: Given a held action and its verdict, True lets it run. Without this, a held action ends the run.
        reached: The probability from which the goal counts as reached.
        threshold: The confidence from which to act.
    """

    def __init__(
        self,
        decider: Decider = None,
        *,
        observe: Callable[[], Any],
        act: Callable[[PageAction], Any],
        gate: Gate | None = None,
        approve: Callable[[PageAction, GateVerdict], Any] | None = None,
        max_steps: int = 20,
        reached: float = 0.8,
        threshold: float = 0.5,
    ) -> None:
        self.decider = chosen(decider)
        self._observe, self._act, self._approve = observe, act, approve
        self._gate = (gate or Gate()).inheriting(Setup(self.decider))
        self._max_steps = positive("max_steps", max_steps)
        self._reached, self._threshold = fraction("reached", reached), fraction("threshold", threshold)

    def run(self, goal: str, *, inputs: Mapping[str, str] | None = None, until: str | None = None) -> LoopResult:
        """``inputs`` are texts to type, by name. ``until`` is a yes-or-no question that tells if the page is done."""
        return run(self._run(goal, inputs or {}, until))

    async def arun(self, goal: str, *, inputs: Mapping[str, str] | None = None, until: str | None = None) -> LoopResult:
        """Here the three functions may be async."""
        return await arun(self._run(goal, inputs or {}, until))

    def _run(self, goal: str, inputs: Mapping[str, str], until: str | None) -> Steps[LoopResult]:
        if not (isinstance(goal, str) and goal.strip()):
            raise ValueError("Give the goal as text.")
        taken: list[tuple[str, Any, PageAction]] = []
        verdicts: list[GateVerdict] = []

        def outcome(status: Status, reason: str) -> LoopResult:
            return LoopResult(status, reason, tuple(action for *_, action in taken), tuple(verdicts))

        while True:
            page = yield _calling(self._observe)
            options = _options(page, inputs)
            state = {"goal": goal, "page": page["text"], "done so far": [name for name, *_ in taken]}
            try:
                response = yield from ask(self.decider, state, _questions(options, until))
            except DeciderError as error:
                return outcome("no_answer", str(error))
            step = response.choices["loop.step"]
            if response.nouls["loop.reached"].noul >= self._reached:
                return outcome("reached", "The page shows that the goal is reached.")
            if end := self._end(step.choice, confidence(step), len(taken)):
                return outcome(*end)
            seen, action = (page["text"], list(options)), options[step.choice]
            if (step.choice, seen, action) in taken:
                return outcome("stuck", f"It chose {step.choice!r} again, on a page that it had already seen.")
            verdicts.append(verdict := (yield from self._judge(action, goal)))
            asks = verdict.action == "review" and self._approve
            if not (verdict.passed or (asks and (yield _calling(asks, action, verdict)) is True)):
                return outcome("held" if verdict.action == "review" else "blocked", " ".join(verdict.reasons))
            yield _calling(self._act, action)
            taken.append((step.choice, seen, action))

    def _end(self, choice: str, sure: float, steps: int) -> tuple[Status, str] | None:
        if sure < self._threshold:
            return "unsure", f"The likeliest step is {choice!r}, at a confidence of only {sure:.2f}."
        if choice == "done":
            return "done", "The decider sees nothing left to do, but the page does not confirm the goal."
        if choice == "none":
            return "stuck", "No element leads towards the goal."
        return ("out_of_steps", f"The goal was not reached in {steps} steps.") if steps == self._max_steps else None

    def _judge(self, action: PageAction, goal: str) -> Steps[GateVerdict]:
        # A bare "click" is harmless to the gate. What a click does is in the label, so that names the tool.
        words = ["text"] if action.kind == "type" else re.findall(r"\w+", action.label.lower())[:8]
        spec = ToolSpec(f"{action.kind}.{'_'.join(words)}")
        # Typed text is left out. It is the developer's own, and may be a password that no masker would know.
        attempt = Attempt(spec, {"label": action.label}, self._gate.setup)
        return self._gate.steps(Facts.of(attempt, Journal.of_request(goal)))


def _questions(options: Mapping[str, PageAction], until: str | None) -> dict[str, Question]:
    criteria: dict[str, Any] = {**dict.fromkeys(options), **_ENDS}
    return {
        "loop.reached": Noul(
            instructions=f'The evidence is the "page". {until}'
            if until
            else "Does the page show that the goal is reached?"
        ),
        "loop.step": Choice(instructions='Which element or step does the "goal" call for next?', criteria=criteria),
    }


def _options(page: Any, inputs: Mapping[str, str]) -> dict[str, PageAction]:
    """An option is an action together with its target, so neither can be chosen without the other."""
    if not (isinstance(page, Mapping) and "text" in page and isinstance(page.get("elements"), list | tuple)):
        raise ValueError(_OBSERVATION)
    options: dict[str, PageAction] = {}
    for element in page["elements"]:
        for name, action in _actions(element, inputs):
            while name in options or name in _ENDS:
                name = f"{name} ({len(options) + 1})"
            options[name] = action
            if len(options) > (most := MAX_OPTIONS - len(_ENDS)):
                raise ValueError(f"The page offers over {most} actions. Have observe() give only the likely elements.")
    return options


def _actions(element: Any, inputs: Mapping[str, str]) -> Iterator[tuple[str, PageAction]]:
    if not isinstance(element, Mapping) or element.get("id") in (None, ""):
        raise ValueError(f"An element has no id, so an action on it would have no target. {_OBSERVATION}")
    kind, target = element.get("action") or "click", element["id"]
    label = " ".join(MASKER.text(str(element.get("label") or target)).split())
    if kind == "type":
        yield from (
            (f"type {name} into {label}", PageAction(kind, target, label, text)) for name, text in inputs.items()
        )
    else:
        yield label if kind == "click" else f"{kind} {label}", PageAction(kind, target, label)


def _calling(function: Callable[..., Any], *args: Any) -> Do:
    """A plain function stays on the caller's thread, to which browser drivers are tied."""

    def call() -> Any:
        if inspect.iscoroutine(result := function(*args)):
            result.close()
            raise TypeError("observe=, act= or approve= is async. Use `await loop.arun(...)`.")
        return result

    async def acall() -> Any:
        return await result if inspect.isawaitable(result := function(*args)) else result

    return Do(call, acall)
