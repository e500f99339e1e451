"""Whether a value is valid under a JSON Schema. Patterns take linear time, and nothing is fetched."""

import json
from collections.abc import Mapping
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

import jsonschema_rs

from decision_guards.formats.tools import ToolSpec

_VALIDATORS: WeakKeyDictionary[ToolSpec, Any] = WeakKeyDictionary()


def is_valid_call(spec: ToolSpec, args: dict[str, Any]) -> bool | None:
    """None if the schema or the arguments are not sound enough to tell."""
    if spec not in _VALIDATORS:
        _VALIDATORS[spec] = _validator(spec.schema)
    return _check(_VALIDATORS[spec], args)


def is_valid(value: Any, schema: Mapping[str, Any]) -> bool | None:
    return _check(_validator(schema), value)


def _validator(schema: Any) -> Any:
    try:
        patterns = jsonschema_rs.RegexOptions()
        return jsonschema_rs.validator_for(schema, validate_formats=False, retriever=_refuse, pattern_options=patterns)
    except (ValueError, jsonschema_rs.ReferencingError):
        return None


def _check(validator: Any, value: Any) -> bool | None:
    try:
        # Before 0.46, jsonschema-rs raises in some later line of ours when it meets half of a character.
        if "\\ud" in repr(value):
            json.dumps(value, ensure_ascii=False, skipkeys=True, default=str).encode()
        return None if validator is None else bool(validator.is_valid(value))
    except (ValueError, RecursionError):  # not JSON data
        return None


def _refuse(address: str) -> NoReturn:
    raise ValueError("A schema may not refer to another document.")
