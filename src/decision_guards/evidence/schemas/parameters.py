"""The arguments that a tool takes, and those of a call that it would ignore."""

from collections.abc import Iterator
from typing import Any

from decision_guards.evidence.schemas.acceptance import takes_anything
from decision_guards.evidence.schemas.references import Schema, parts_of, properties_of
from decision_guards.formats.tools import ToolSpec


def parameters_of(spec: ToolSpec) -> list[str]:
    """Each argument that the tool lists, such as ``amount: integer`` or ``note: string (optional)``."""
    schema, lines = spec.schema, []
    parts = parts_of(schema, schema)
    required = {name for part in parts for name in part.get("required") or ()}
    for name, field in {name: field for part in parts for name, field in properties_of(part).items()}.items():
        types = dict.fromkeys(str(one["type"]) for one in parts_of(field, schema) if one.get("type", "null") != "null")
        lines.append(f"{name}: {' or '.join(types) or 'any'}{'' if name in required else ' (optional)'}")
    return lines


def unknown_arguments(spec: ToolSpec, args: Any) -> list[str]:
    """The paths of the arguments, at any depth, that the tool's schema has no place for."""
    config = getattr(getattr(spec.source, "args_schema", None), "model_config", {})
    if takes_anything(spec) or config.get("extra") == "allow":
        return []
    return list(_unknown(args, parts_of(spec.schema, spec.schema), spec.schema, ""))


def _unknown(value: Any, parts: list[Schema], root: Schema, path: str) -> Iterator[str]:
    if isinstance(value, list):
        items = [one for part in parts for one in parts_of(part.get("items"), root)]
        for index, item in enumerate(value):
            yield from _unknown(item, items, root, f"{path}{index}.")
    elif isinstance(value, dict) and any("properties" in part for part in parts):
        is_open = any(part.get("additionalProperties") or part.get("patternProperties") for part in parts)
        for name, item in value.items():
            if fields := [properties_of(part)[name] for part in parts if name in properties_of(part)]:
                yield from _unknown(item, parts_of({"anyOf": fields}, root), root, f"{path}{name}.")
            elif not is_open:
                yield f"{path}{name}"
