"""The guards of one agent, set up from its options."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar, get_args

from langchain_core.decisions import BaseDecisionModel

from decision_guards.deciders.registry import resolve
from decision_guards.evidence.actions.effects import check_effects, entry_for
from decision_guards.evidence.actions.guesses import faults_of_declaration
from decision_guards.evidence.actions.tools import Tool, describe
from decision_guards.evidence.disk import Disk, check_root
from decision_guards.evidence.secrets import Masker
from decision_guards.evidence.values.currencies import load_babel
from decision_guards.formats.tools import ToolSpec, spec_of
from decision_guards.guards.base import Guard
from decision_guards.guards.built_in import BuiltInGuard, workspace_of
from decision_guards.guards.failures import FailureClassifier
from decision_guards.guards.gate import Gate
from decision_guards.guards.limits import LimitGuard
from decision_guards.guards.loops import LoopDetector
from decision_guards.guards.output import OutputJudge
from decision_guards.guards.reflection import ReflectionJudge
from decision_guards.guards.repair import ToolRepairer
from decision_guards.pipeline.options import Listener, Mode, Reviewer, check, check_options
from decision_guards.policy.rules import results_read_by
from decision_guards.run.sections import Setup
from decision_guards.verdict import GuardName

if TYPE_CHECKING:
    from decision_guards.ledger import Ledger
    from decision_guards.ledger.reviews import ReviewQueue

logger = logging.getLogger("decision_guards")

Hook: TypeAlias = Literal["before_model", "before_tool", "after_tool", "after_reply"]
G = TypeVar("G", bound=BuiltInGuard)

BUILT_IN: tuple[GuardName, ...] = get_args(GuardName)
_SPECS_KEPT = 2048


class GuardSet:
    """Holds configuration only, so any number of runs can share it."""

    def __init__(self, decider: BaseDecisionModel | str | None, options: Mapping[str, Any]) -> None:
        check_options(options)
        load_babel()
        if options.get("settings"):
            from decision_guards.pipeline.settings import with_settings

            options = with_settings({**options, "decider": decider})
            decider = options["decider"]
        self.on_review: str | Reviewer = options.get("on_review", "refuse")
        self.queue: ReviewQueue | None = _queue(self.on_review)
        self.request: Callable[[Any], str | None] | None = options.get("request")
        self.streams: bool = options.get("stream", True)

        self.ledger = ledger = _ledger(options.get("ledger"))
        self.own = _by_name(options.get("guards", ()))
        """The user's guards."""
        shared = _shared_setup(decider, {**options, "guards": self.own.values()}, ledger)
        self.masker = shared.masker.with_cards()
        """For what is stored, logged or shown to a reviewer."""
        self.repair = _built_in(ToolRepairer, options, shared)
        self.gate = _built_in(Gate, options, shared)
        self.output = _built_in(OutputJudge, options, shared)
        failures = _built_in(FailureClassifier, options, shared)
        loops = _built_in(LoopDetector, options, shared)
        self.reflection = _built_in(ReflectionJudge, options, shared)
        self.setup = self.gate.setup if self.gate else shared
        self.takes_snapshots = bool(self.setup.workspace) and options.get("undo", True)
        if self.takes_snapshots and (disk := Disk.at(self.setup.workspace)):
            check_root(disk.root)

        limits = LimitGuard(options["limits"], ledger._totals if ledger else None) if options.get("limits") else None
        built_in = (self.gate, self.output, failures, loops, self.reflection, self.repair, limits)
        self.all: dict[str, Guard] = {**{guard.name: guard for guard in built_in if guard}, **self.own}
        self.modes = _modes(options.get("mode", "enforce"), self.all)
        # Repair and masking change what the others see, so the pipeline asks those two first, by themselves.
        judges = {name: guard for name, guard in self.all.items() if name not in ("repair", "output")}
        self.with_hook: dict[Hook, list[str]] = {
            hook: [name for name, guard in judges.items() if has_hook(guard, hook)] for hook in get_args(Hook)
        }
        self.holds_calls = any(self.enforces(name) for name in self.with_hook["before_tool"] if name != "reflection")
        self.pauses = self.on_review == "interrupt" and self.holds_calls
        self.may_block = bool(self.setup.decider or self.setup.workspace or self.own or callable(self.on_review))
        """Judging a call may wait for the network, the disk or the user's code."""
        self.may_block |= bool(limits and limits.shared)
        self.listeners = _listeners(options.get("on_verdict") or ()) + ([ledger.record] if ledger else [])
        self._specs: dict[int, tuple[Any, ToolSpec]] = {}

    def enforces(self, guard: str) -> bool:
        return self.modes.get("gate" if guard == "snapshots" else guard) == "enforce"

    def masked(self, value: Any) -> Any:
        """Text or data that may be shown. If masking fails, nothing of it is."""
        try:
            return self.masker.text(value) if type(value) is str else self.masker.data(value)
        except Exception:
            logger.exception("Masking failed, so a value was left out. The run goes on.")
            return "[withheld]"

    def specs(self, tools: Iterable[Any] | Mapping[str, Any] | None) -> dict[str, ToolSpec]:
        """Tool definitions by name. Each is read once, so what the guards work out about a tool is kept."""
        if len(self._specs) > _SPECS_KEPT:
            self._specs = {}
        known, found = self._specs, {}
        for tool in tools.values() if isinstance(tools, Mapping) else tools or ():
            if id(tool) not in known:
                known[id(tool)] = tool, spec_of(tool)  # holding the tool keeps its id from being used again
                self._check_declaration(known[id(tool)][1])
            spec = known[id(tool)][1]
            found[spec.name] = spec
        return found

    def describe(self, spec: ToolSpec) -> Tool:
        """The tool as the guards see it, with the team's declaration."""
        return describe(spec, entry_for(spec.name, self.setup.effects))

    def _check_declaration(self, spec: ToolSpec) -> None:
        for fault in faults_of_declaration(self.describe(spec)) if self.setup.effects else ():
            warnings.warn(fault, stacklevel=1)


def has_hook(guard: Guard, hook: Hook) -> bool:
    return getattr(getattr(guard, hook), "__func__", None) is not getattr(Guard, hook)


def _shared_setup(
    decider: BaseDecisionModel | str | None, options: Mapping[str, Any], ledger: "Ledger | None"
) -> Setup:
    own_files = filter(None, (options.get("settings"), ledger._database.path if ledger else None))
    gate, output, workspace = options.get("gate"), options.get("output"), options.get("workspace")
    effects = check_effects(options.get("effects") or {})
    return Setup(
        resolve(decider),
        options.get("task"),
        {**gate.setup.effects, **effects} if isinstance(gate, Gate) else effects,
        workspace_of(workspace),
        output.masker if isinstance(output, OutputJudge) else Masker(),
        tuple(options["limits"].totals) if options.get("limits") else None,
        tuple(Path(path).absolute().as_posix() for path in own_files),
        ask_tools=tuple(options.get("ask_tools") or ()),
        kept=results_read_by(gate.rules if isinstance(gate, Gate) else (), options["guards"]),
    )


def _built_in(kind: type[G], options: Mapping[str, Any], shared: Setup) -> G | None:
    value: G | bool = options.get(kind.name, True)
    check(kind.name, value, isinstance(value, bool | kind), f"True, False or {kind.__name__}(...)")
    if isinstance(value, bool):
        return kind().inheriting(shared) if value else None
    return value.inheriting(shared)


def _by_name(guards: Iterable[Guard]) -> dict[str, Guard]:
    found: dict[str, Guard] = {}
    for guard in guards:
        check("guards", guard, isinstance(guard, Guard), "instances of Guard, as in guards=[NoFridays()]")
        kind, name = type(guard).__name__, guard.name or type(guard).__name__
        if isinstance(guard, BuiltInGuard):
            raise ValueError(f"{kind} is a built-in guard. Pass it as {name}={kind}(...).")
        if not isinstance(name, str) or name in (*found, *BUILT_IN, "limits"):
            raise ValueError(f"{kind} needs a name that no other guard has, not {name!r}. Set its name attribute.")
        if not any(has_hook(guard, hook) for hook in get_args(Hook)):
            raise ValueError(f"{kind} has no hook. Give it at least one of {', '.join(get_args(Hook))}.")
        found[name] = guard
    return found


def _modes(mode: Mode | Mapping[str, Mode], guards: Mapping[str, Guard]) -> dict[str, Mode]:
    names = list(dict.fromkeys([*BUILT_IN, "limits", *guards]))
    modes = {**dict.fromkeys(names, "enforce"), **mode} if isinstance(mode, Mapping) else dict.fromkeys(names, mode)
    for name, how in modes.items():
        check("mode", name, name in names, f"a mapping whose keys are among {', '.join(names)}")
        check("mode", how, how in get_args(Mode), '"enforce", "shadow", or a mapping from guard to one of those')
    return {name: "shadow" if modes[name] == "shadow" else "enforce" for name in guards}


def _listeners(on_verdict: Listener | Iterable[Listener]) -> list[Listener]:
    listeners = list(on_verdict) if isinstance(on_verdict, Iterable) else [on_verdict]
    check("on_verdict", on_verdict, all(map(callable, listeners)), "a function of one verdict, or a list of them")
    return listeners


def _ledger(given: Any) -> "Ledger | None":
    if given is None:
        return None
    from decision_guards.ledger import Ledger

    return given if isinstance(given, Ledger) else Ledger(given)


def _queue(reviewer: Any) -> "ReviewQueue | None":
    """Asks the loaded modules, since importing the ledger takes long."""
    reviews = sys.modules.get("decision_guards.ledger.reviews")
    return reviewer if reviews and isinstance(reviewer, reviews.ReviewQueue) else None
