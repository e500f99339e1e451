"""The guards of one agent, set up from its options."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, get_args

from langchain_core.decisions import BaseDecisionModel

from decision_guards.deciders.registry import resolve
from decision_guards.evidence.calls.effects import check_effects
from decision_guards.evidence.findings import Effect
from decision_guards.evidence.secrets import Masker
from decision_guards.formats.tools import ToolSpec, spec_of
from decision_guards.guards.base import Guard, Settings
from decision_guards.guards.failures import FailureClassifier
from decision_guards.guards.gate import Gate
from decision_guards.guards.loops import LoopDetector
from decision_guards.guards.output import OutputJudge
from decision_guards.guards.reflection import ReflectionJudge
from decision_guards.guards.repair import ToolRepairer
from decision_guards.verdict import GuardName, Verdict

Mode: TypeAlias = Literal["enforce", "shadow"]
Hook: TypeAlias = Callable[[Verdict], object]
G = TypeVar("G", bound=Guard)

GUARDS: tuple[GuardName, ...] = get_args(GuardName)
_SPECS_KEPT = 2048


class Options(TypedDict, total=False):
    gate: Gate | bool
    """Like each of the six guards: True (the default), False, or a configured guard, which inherits the decider."""
    output: OutputJudge | bool
    failures: FailureClassifier | bool
    loops: LoopDetector | bool
    reflection: ReflectionJudge | bool
    repair: ToolRepairer | bool
    mode: Mode | Mapping[str, Mode]
    """``"shadow"`` judges and records, and changes nothing. A mapping sets the mode guard by guard."""
    on_review: Literal["refuse", "interrupt"] | Callable[[dict[str, Any]], Any]
    """What becomes of a held call. ``"refuse"`` (the default) tells the model to ask the user, whose yes releases it.
    ``"interrupt"`` pauses the graph. A function gets the stock review payload and returns the decisions."""
    task: str | None
    """The developer's standing instructions. They authorise as the user's words do."""
    request: Callable[[Any], str | None] | None
    """A function from the state to the user's words, for apps that paste documents into them."""
    effects: Mapping[str, Effect] | None
    """What tools do, by name or glob."""
    workspace: str | os.PathLike[str] | None
    """The folder that the agent works in."""
    ledger: Any
    """A SQLite path, a database URL or a ``Ledger``, where each verdict is stored."""
    on_verdict: Hook | Iterable[Hook]
    """A function, or several, given each verdict, masked."""


class Lineup:
    """Holds configuration only, so any number of runs can share it."""

    def __init__(self, decider: BaseDecisionModel | str | None, options: Mapping[str, Any]) -> None:
        _check_names(options)
        on_review, request = options.get("on_review", "refuse"), options.get("request")
        task, workspace = options.get("task"), options.get("workspace")
        _check("on_review", on_review, callable(on_review) or on_review in ("refuse", "interrupt"), _ON_REVIEW)
        _check("request", request, request is None or callable(request), _REQUEST)
        _check("task", task, task is None or isinstance(task, str), "text")
        _check("workspace", workspace, workspace is None or isinstance(workspace, str | os.PathLike), "a path")
        self.on_review: str | Callable[[dict[str, Any]], Any] = on_review
        self.request: Callable[[Any], str | None] | None = request

        gate, output = options.get("gate"), options.get("output")
        self.masker = output.masker if isinstance(output, OutputJudge) else Masker()
        effects = check_effects(options.get("effects") or {})
        effects = {**gate.settings.effects, **effects} if isinstance(gate, Gate) else effects
        shared = Settings(resolve(decider), task, effects, os.fspath(workspace) if workspace else None, self.masker)
        self.gate = _guard("gate", Gate, options, shared)
        self.output = _guard("output", OutputJudge, options, shared)
        self.failures = _guard("failures", FailureClassifier, options, shared)
        self.loops = _guard("loops", LoopDetector, options, shared)
        self.reflection = _guard("reflection", ReflectionJudge, options, shared)
        self.repair = _guard("repair", ToolRepairer, options, shared)
        self.setup = (self.gate.settings if self.gate else shared).setup
        modes = _modes(options.get("mode", "enforce"))
        self.modes = {name: mode for name, mode in modes.items() if getattr(self, name)}
        self.pauses = on_review == "interrupt" and self.enforces("gate")
        self.hooks = _hooks(options.get("on_verdict") or (), options.get("ledger"))
        self._specs: dict[int, tuple[Any, ToolSpec]] = {}

    def enforces(self, guard: GuardName) -> bool:
        return self.modes.get(guard) == "enforce"

    def specs(self, tools: Iterable[Any] | Mapping[str, Any] | None) -> dict[str, ToolSpec]:
        """Tool definitions by name. Each is read once, so what the guards work out about a tool is kept."""
        if len(self._specs) > _SPECS_KEPT:
            self._specs = {}
        known, found = self._specs, {}
        for tool in tools.values() if isinstance(tools, Mapping) else tools or ():
            if id(tool) not in known:
                known[id(tool)] = tool, spec_of(tool)  # holding the tool keeps its id from being used again
            spec = known[id(tool)][1]
            found[spec.name] = spec
        return found


_ON_REVIEW = '"refuse", "interrupt", or a function from the review payload to the decisions'
_REQUEST = "a function from the state to the user's words (for fixed instructions, use task=)"


def _check(option: str, value: object, valid: bool, wanted: str) -> None:
    if not valid:
        shown = repr(value) if isinstance(value, str | int | None) else f"a {type(value).__name__}"
        raise ValueError(f"{option}= takes {wanted}, not {shown:.80}.")


def _check_names(options: Iterable[str]) -> None:
    known = ["decider", *Options.__annotations__]
    for name in options:
        if name not in known:
            hint = " Rules go in the gate: gate=Gate(rules=[...])." if name == "rules" else ""
            raise TypeError(f"There is no option {name!r}.{hint} The options are {', '.join(known)}.")


def _guard(option: str, kind: type[G], options: Mapping[str, Any], shared: Settings) -> G | None:
    value: G | bool = options.get(option, True)
    _check(option, value, isinstance(value, bool | kind), f"True, False or {kind.__name__}(...)")
    if isinstance(value, bool):
        return kind().inheriting(shared) if value else None
    return value.inheriting(shared)


def _modes(mode: Mode | Mapping[str, Mode]) -> dict[str, Mode]:
    modes: dict[str, Mode] = dict.fromkeys(GUARDS, "enforce" if isinstance(mode, Mapping) else mode)
    for name, how in {**modes, **(mode if isinstance(mode, Mapping) else {})}.items():
        _check("mode", name, name in GUARDS, f"a mapping whose keys are among {', '.join(GUARDS)}")
        _check("mode", how, how in get_args(Mode), '"enforce", "shadow", or a mapping from guard to one of those')
        modes[name] = how
    return modes


def _hooks(on_verdict: Hook | Iterable[Hook], ledger: Any) -> list[Hook]:
    hooks = list(on_verdict) if isinstance(on_verdict, Iterable) else [on_verdict]
    _check("on_verdict", on_verdict, all(map(callable, hooks)), "a function of one verdict, or a list of them")
    if ledger is not None:
        from decision_guards.ledger import Ledger

        hooks.append((ledger if isinstance(ledger, Ledger) else Ledger(ledger)).record)
    return hooks
