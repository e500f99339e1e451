"""Rewriting the leaves of nested data. Only what leads to a changed leaf is copied, and nothing recurses."""

import copy
import dataclasses
from collections import defaultdict, deque
from collections.abc import Callable, Container, Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel

from decision_guards.evidence.secrets.labels import labels_of_items, labels_of_values

Edit: TypeAlias = Callable[[Any, str], Any]
"""From a leaf and the name that it stands under to the same leaf, or to its replacement."""

_LEAVES = frozenset({str, bytes, int, float, bool, type(None)})
_FROZEN = (tuple, frozenset)


def rewrite(value: Any, edit: Edit, keep: Container[int] = ()) -> Any:
    if id(value) in keep:
        return value
    if not _is_container(value):
        return edit(value, "")
    nodes: dict[int, tuple[Any, list[Any]]] = {}  # each container and its children, leaves already edited
    parents: defaultdict[int, list[int]] = defaultdict(list)
    changed: list[int] = []
    seen, waiting = {(id(value), "")}, [(value, "")]
    while waiting:
        node, name = waiting.pop()
        children, labels = _open(node, name)
        children = nodes.setdefault(id(node), (node, children))[1]
        for index, (child, label) in enumerate(zip(children, labels, strict=False)):
            if id(child) in keep:
                continue
            if type(child) not in _LEAVES and _is_container(child):
                parents[id(child)].append(id(node))
                if (id(child), label) not in seen:
                    seen.add((id(child), label))
                    waiting.append((child, label))
            elif (new := edit(child, label)) is not child:
                children[index] = new
                changed.append(id(node))
    return _rebuilt(nodes, _with_ancestors(changed, parents))[id(value)] if changed else value


def _is_container(value: Any) -> bool:
    if isinstance(value, dict | list | tuple | set | frozenset | deque | BaseModel | Mapping):
        return True
    return dataclasses.is_dataclass(value) and not isinstance(value, type | BaseException)


def _open(node: Any, name: str) -> tuple[list[Any], list[str]]:
    """The children of a container, and the name that each stands under."""
    if isinstance(node, Mapping):
        entries = dict(node.items())
        return [*entries.values(), *entries], labels_of_values(entries, name) + [""] * len(entries)
    if isinstance(node, list | tuple | set | frozenset | deque):
        items = list(node)
        return items, list(getattr(node, "_fields", ())) or labels_of_items(items, name)
    fields = _fields(node)
    return list(fields.values()), labels_of_values(fields, name)


def _fields(node: Any) -> dict[str, Any]:
    if isinstance(node, BaseModel):
        return {**node.__dict__, **(node.__pydantic_extra__ or {})}
    return {field.name: getattr(node, field.name, None) for field in dataclasses.fields(node)}


def _with_ancestors(changed: list[int], parents: Mapping[int, list[int]]) -> set[int]:
    found = set(changed)
    waiting = list(found)
    while waiting:
        fresh = set(parents.get(waiting.pop(), ())) - found
        found |= fresh
        waiting += fresh
    return found


def _rebuilt(nodes: Mapping[int, tuple[Any, list[Any]]], changed: set[int]) -> dict[int, Any]:
    """A copy of each changed container. Mutable ones exist before they are filled, which is what keeps a cycle."""
    copies = {key: _shell(nodes[key][0]) for key in changed if not isinstance(nodes[key][0], _FROZEN)}
    mutable = list(copies)
    waiting = [key for key in changed if key not in copies]
    while waiting:
        node, children = nodes[waiting[-1]]
        if unbuilt := [id(child) for child in children if id(child) in changed and id(child) not in copies]:
            waiting += unbuilt
        elif (key := waiting.pop()) not in copies:
            make = getattr(node, "_make", tuple if isinstance(node, tuple) else frozenset)
            copies[key] = make(copies.get(id(child), child) for child in children)
    # Sets and dicts hash their members, so the objects among those are filled first.
    for key in sorted(mutable, key=lambda key: isinstance(copies[key], dict | set)):
        _fill(copies[key], [copies.get(id(child), child) for child in nodes[key][1]])
    return copies


def _shell(node: Any) -> Any:
    # Any other mapping may be a view of something else, as os.environ is, so its copy is a plain dict.
    return {} if isinstance(node, Mapping) and not isinstance(node, dict) else copy.copy(node)


def _fill(shell: Any, children: list[Any]) -> None:
    if isinstance(shell, dict):
        shell.clear()
        half = len(children) // 2
        for key, value in zip(children[half:], children[:half], strict=True):
            shell[f"{key} {len(shell)}" if key in shell else key] = value  # two keys may now be the same mask
    elif isinstance(shell, list | deque | set):
        shell.clear()
        (shell.update if isinstance(shell, set) else shell.extend)(children)
    else:
        extra = getattr(shell, "__pydantic_extra__", None) or {}
        for name, child in zip(_fields(shell), children, strict=True):
            if name in extra:
                extra[name] = child
            else:
                object.__setattr__(shell, name, child)
