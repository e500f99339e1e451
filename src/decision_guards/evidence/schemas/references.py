"""Following a JSON Schema's references and branches. A reference that leads nowhere allows anything."""

from collections.abc import Mapping
from typing import Any, TypeAlias

Schema: TypeAlias = Mapping[str, Any]


def referred_to(schema: Schema, root: Schema) -> Any:
    """The part of the root that the schema's ``$ref`` names, or None."""
    start, *steps = str(schema.get("$ref")).split("/")
    target: Any = root if start == "#" else None
    for step in steps:
        target = target.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(target, Mapping) else None
    return target


def parts_of(schema: Any, root: Schema) -> list[Schema]:
    """The schema, what it refers to, and its branches, each once."""
    parts: dict[int, Schema] = {}
    waiting = [schema]
    for part in waiting:  # grows while it is read
        if isinstance(part, Mapping) and id(part) not in parts:
            parts[id(part)] = part
            waiting += [branch for keyword in ("allOf", "anyOf", "oneOf") for branch in part.get(keyword) or ()]
            waiting.append(referred_to(part, root))
    return list(parts.values())


def properties_of(schema: Schema) -> Schema:
    """The schemas of an object's keys."""
    return found if isinstance(found := schema.get("properties"), Mapping) else {}
