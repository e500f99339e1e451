"""Turning a settings file into options."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, get_args

from decision_guards.errors import did_you_mean
from decision_guards.evidence.actions.effects import check_effects
from decision_guards.formats.settings import RuleSection, SettingsSection, Source
from decision_guards.guards.failures import FailureClassifier
from decision_guards.guards.gate import Gate
from decision_guards.guards.limits import Limits
from decision_guards.guards.loops import LoopDetector
from decision_guards.guards.output import OutputJudge
from decision_guards.guards.reflection import ReflectionJudge
from decision_guards.guards.repair import ToolRepairer
from decision_guards.pipeline.options import Mode
from decision_guards.policy.conditions import Condition
from decision_guards.policy.confidence import ConfidencePolicy
from decision_guards.policy.rules import Rule
from decision_guards.policy.rules.examples import fits

_SECTIONS: dict[str, Callable[..., Any]] = {
    **{guard.name: guard for guard in (Gate, OutputJudge, FailureClassifier, LoopDetector, ReflectionJudge)},
    "repair": ToolRepairer,
    "confidence": ConfidencePolicy,
    "limits": lambda totals=None, **caps: Limits(**caps, totals=dict(_dotted(totals or {}))),
}
_TOTAL_KEYS = {"max", "per", "within"}
_PATHS = ("workspace", "ledger", "thresholds", "decider")


def with_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """These options, and those of the file that ``settings`` names. One that is None here is left to the file."""
    source = Source(Path(options["settings"]))
    given = source.settings.given()
    rules = [rule_of(one, partial(_at, source, "rules", n)) for n, one in enumerate(given.pop("rules", ()))]
    given.pop("format", None)
    stored = {name: _option(source, (name,), value) for name, value in given.items()}
    merged = {**options, **stored, **{name: value for name, value in options.items() if value is not None}}
    if isinstance(options.get("effects"), Mapping):
        merged["effects"] = {**stored.get("effects", {}), **options["effects"]}
    if rules and (gate := merged.get("gate", True)) is not False:
        merged["gate"] = copy.copy(gate) if isinstance(gate, Gate) else Gate()
        merged["gate"].rules += tuple(rules)
    elif rules and "gate" not in options:
        raise source.error(("gate",), "With the gate off, the rules would do nothing. Remove one or the other.")
    if merged.get("on_review") == "queue":
        from decision_guards.ledger import Ledger

        if not (ledger := merged.get("ledger")):
            raise source.error(("on_review",), 'The queue is kept in a ledger. Add ledger = "guards.db".')
        merged["on_review"] = (ledger if isinstance(ledger, Ledger) else Ledger(ledger)).review_queue()
    return merged


@contextmanager
def _at(source: Source, *place: str | int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise source.error(place, error) from None


def _option(source: Source, place: tuple[str, ...], value: Any) -> Any:
    name = place[-1]
    if isinstance(value, SettingsSection):
        fields = {key: _option(source, (*place, key), field) for key, field in value.given().items()}
        with _at(source, *place):
            return _SECTIONS[name](**fields)
    if name == "mode":
        for mode in value.values() if isinstance(value, dict) else [value]:
            if mode not in get_args(Mode):
                raise source.error(place, f"A mode is 'enforce' or 'shadow'. {did_you_mean(str(mode), get_args(Mode))}")
    for tool in value if name == "effects" else ():
        with _at(source, *place, tool):
            check_effects({tool: value[tool]})
    if name not in _PATHS or not isinstance(value, str) or "://" in value or value.startswith("~"):
        return value
    kind, colon, path = value.partition(":") if name == "decider" else ("", "", value)
    return f"{kind}{colon}{(source.path.parent / path).absolute()}" if kind in ("", "learned") else value


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Without quotes, TOML reads ``refund.amount`` as a table in a table. A total's own table has a ``max``."""
    for name, value in table.items():
        is_nested = isinstance(value, dict) and value and ("." not in prefix + name or not value.keys() & _TOTAL_KEYS)
        yield from _dotted(value, f"{prefix}{name}.") if is_nested else [(prefix + name, value)]


def rule_of(section: RuleSection, at: Callable[..., AbstractContextManager[None]] = nullcontext) -> Rule:
    """The rule that a ``[[rules]]`` table gives, once its examples hold. ``at`` says which key an error is about."""
    with at("when"):
        when = None if section.when is None else Condition(section.when, may_fail=section.action in ("allow", "waive"))
    with at():
        rule = Rule(**section.model_dump(exclude={"when", "matches", "not_matches"}), when=when)
    for key, wanted in (("matches", True), ("not_matches", False)):
        with at(key):
            for example in getattr(section, key):
                if fits(rule, example) != wanted:
                    verb = "does not match" if wanted else "matches"
                    raise ValueError(f"The rule {verb} the example {example!r:.200}.")
    return rule
