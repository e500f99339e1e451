"""A rule's condition in CEL, the Common Expression Language. The library comes with the ``settings`` extra."""

import re
from collections.abc import Callable
from typing import Any

from pydantic_core import to_jsonable_python

from decision_guards.errors import did_you_mean

_VARIABLES = ("args", "context")
_FUNCTIONS = [
    "size",
    "contains",
    "startsWith",
    "endsWith",
    "matches",
    "int",
    "uint",
    "double",
    "string",
    "bytes",
    "bool",
    "dyn",
    "type",
    "duration",
    "timestamp",
    "getFullYear",
    "getMonth",
    "getDate",
    "getDayOfMonth",
    "getDayOfWeek",
    "getDayOfYear",
    "getHours",
    "getMinutes",
    "getSeconds",
]
_LONGEST = 20_000


def condition(source: str, *, may_fail: bool) -> Callable[[dict[str, Any], Any], bool]:
    """A test for ``Rule(when=)``. If it ``may_fail``, a missing field or a wrong type makes it false, and no error."""
    try:
        import cel
    except ImportError:
        raise ImportError("A condition in a settings file needs the 'settings' extra of decision-guards.") from None
    if len(source) > _LONGEST:
        raise ValueError(f"The condition is over the limit of {_LONGEST:,} characters. Split the rule.")
    try:
        program = cel.compile(source)
    except ValueError as error:
        place = re.search(r"<input>:\d+:(\d+)", str(error))
        at = f" at character {place[1]}" if place else ""
        raise ValueError(
            f"The condition is not CEL{at}. Write it like args.amount > 500 && args.to != 'ann'."
        ) from None
    variables = [*_VARIABLES, *re.findall(r"\.(?:all|exists|exists_one|map|filter)\(\s*(\w+)", source)]
    for used, known in ((program.variables(), variables + _FUNCTIONS), (program.functions(), _FUNCTIONS)):
        if name := next((name for name in used if name[0].isalpha() and name not in known), None):
            hint = did_you_mean(name, known) or "Write an argument as args.NAME, and text in quotes."
            raise ValueError(f"The condition uses {name!r}, which is not defined. {hint}")

    def test(args: dict[str, Any], run: Any) -> bool:
        context = run.context if run and "context" in program.variables() else None
        try:
            result = program.execute(to_jsonable_python({"args": args, "context": context or {}}, fallback=_fields))
            if not isinstance(result, bool):
                raise TypeError("The condition gives neither true nor false.")
        except (LookupError, TypeError):
            if may_fail:
                return False
            raise
        return result

    return test


def _fields(value: Any) -> Any:
    """The plain attributes of an object. A context may also hold a connection, which is left out."""
    plain = (str, int, float, list, dict, type(None))
    return {name: field for name, field in getattr(value, "__dict__", {}).items() if isinstance(field, plain)}
