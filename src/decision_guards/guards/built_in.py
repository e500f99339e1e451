"""What the built-in guards share: their setup, and the way that they ask a decider."""

import copy
import os
import posixpath
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from langchain_core.decisions import BaseDecisionModel, ClassifierResponse, Question

from decision_guards.deciders.asking import ask_fit, can_answer, question_version
from decision_guards.deciders.registry import resolve
from decision_guards.errors import DeciderError
from decision_guards.guards.base import Guard
from decision_guards.run.sections import Setup
from decision_guards.steps import Steps
from decision_guards.verdict import Verdict

V = TypeVar("V", bound=Verdict)


def workspace_of(given: str | os.PathLike[str] | None) -> str | None:
    """The absolute path. It may be one of another machine, so it need not exist here."""
    folder = os.fspath(given or "").replace("\\", "/")
    return (folder if re.match(r"[~$%]|\w:", folder) else posixpath.abspath(folder)) if folder else None


@dataclass(frozen=True)
class Reply:
    """What came of asking: a response, or the error that took its place."""

    response: ClassifierResponse | None
    version: str
    error: str | None = None

    @property
    def fields(self) -> dict[str, Any]:
        """The fields of a verdict that say who judged."""
        if self.response is None:
            return {"judge": "fallback", "question_version": self.version}
        return {
            "judge": "decider",
            "answers": self.response.answers,
            "model": self.response.model,
            "question_version": self.version,
            "provenance": getattr(self.response, "provenance", {}),
        }


class AsksDecider:
    def __init__(self, decider: BaseDecisionModel | str | None = None, **setup: Any) -> None:
        self.setup = Setup(resolve(decider), **setup)

    def inheriting(self, shared: Setup) -> Self:
        """A copy that takes from an adapter each setting that it was not given itself."""
        guard, own = copy.copy(self), self.setup
        guard.setup = replace(
            shared,
            decider=own.decider or shared.decider,
            task=own.task or shared.task,
            effects={**shared.effects, **own.effects},
            workspace=own.workspace or shared.workspace,
        )
        return guard

    def _ask(self, state: Mapping[str, Any], questions: Mapping[str, Question]) -> Steps[Reply | None]:
        """Ask, about masked state, the questions that the decider is fit for. None if there is nobody to ask."""
        decider = self.setup.decider
        if decider is None or not any(can_answer(decider, name) for name in questions):
            return None
        version = question_version(questions)
        try:
            response = yield from ask_fit(decider, self.setup.masker.data(dict(state)), questions)
        except DeciderError as error:
            return Reply(None, version, str(error))
        return None if response is None else Reply(response, version)


class BuiltInGuard(AsksDecider, Guard):
    """A hook gives steps, so that both drivers run it and its questions can share a request.

    If a first look finds nothing, which is the usual case, it answers at once, and mostly with None.
    """

    def after_fault(self, reason: str, *given: Any) -> Verdict | None:
        """The verdict that stands in when a hook raised on these arguments. With None, the guard is skipped."""
        return None


def timed(steps: Steps[V]) -> Steps[V]:
    start = time.perf_counter()
    verdict = yield from steps
    vars(verdict)["seconds"] = round(time.perf_counter() - start, 6)  # nobody else has seen it yet
    return verdict
