"""Replacing objects that sit inside tools and functions, in a copy. That is where sub-agents live."""

import copy
import dis
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from types import CellType, CodeType, FunctionType
from typing import Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from decision_guards.graph.internals import is_task

_MOST_ITEMS = 200  # a larger container is data
_MOST_OBJECTS = 20_000
_CLOSED = ("langchain.", "langgraph.", "decision_guards.graph.")
_RUNNABLE_PARTS = ("func", "afunc", "coroutine", "bound", "runnable", "fallbacks", "first", "middle", "last")


def rewrite(root: Any, is_target: Callable[[Any], bool], replacement: Callable[[Any], Any]) -> Any:
    """``root`` with each target beneath it replaced. Only what leads to a change is copied; the rest is shared."""
    objects, holders, targets = {id(root): root}, {id(root): list[int]()}, []
    queue = [root]
    for holder in queue:
        if is_target(holder):
            targets.append(holder)
            continue
        for part in _parts(holder).values() if len(objects) < _MOST_OBJECTS else ():
            if id(part) not in objects:
                objects[id(part)] = part
                queue.append(part)
            holders.setdefault(id(part), []).append(id(holder))
    copies = {id(old): new for old in targets if (new := replacement(old)) is not old}
    changed = list(copies)
    for handle in changed:
        changed += [holder for holder in dict.fromkeys(holders[handle]) if holder not in changed]
    return _Copier({handle: objects[handle] for handle in changed}, copies).copy(root)


def _parts(holder: Any) -> Mapping[Any, Any]:
    if isinstance(holder, FunctionType):
        return _function_parts(holder)
    if isinstance(holder, CellType):
        try:
            return {"contents": holder.cell_contents}
        except ValueError:  # not assigned yet
            return {}
    if isinstance(holder, functools.partial):
        return {"func": holder.func, "args": holder.args, "keywords": holder.keywords}
    if type(holder) in (dict, list, tuple) and len(holder) <= _MOST_ITEMS:
        return holder if isinstance(holder, dict) else dict(enumerate(holder))
    if isinstance(holder, Runnable):
        return {name: vars(holder)[name] for name in _RUNNABLE_PARTS if name in vars(holder)}
    return {"func": holder.func} if is_task(holder) else {}


def _function_parts(function: FunctionType) -> dict[Any, Any]:
    module = str(function.__globals__.get("__name__"))
    if module.startswith(_CLOSED) or module.partition(".")[0] in sys.stdlib_module_names - {"__main__", "test"}:
        return {}
    parts: dict[Any, Any] = dict(enumerate(function.__closure__ or ()))
    parts |= {"__defaults__": function.__defaults__, "__kwdefaults__": function.__kwdefaults__}
    names = list(_global_names(function.__code__))
    if all(operation == "LOAD_GLOBAL" for operation, _ in names):  # a copy could not assign to the real module
        for _, name in names:
            value = function.__globals__.get(name)
            if not isinstance(value, FunctionType) or _package(value) == _package(function):
                parts["global", name] = value
    return parts


def names_in(code: CodeType) -> list[str]:
    """The globals that this code uses."""
    return [name for _, name in _global_names(code)]


def closed_over(function: FunctionType) -> list[Any]:
    return [value for cell in function.__closure__ or () for value in _parts(cell).values()]


def _package(function: FunctionType) -> str:
    return str(function.__globals__.get("__name__")).partition(".")[0]


def _global_names(code: CodeType) -> Iterator[tuple[str, str]]:
    yield from ((step.opname, step.argval) for step in dis.get_instructions(code) if step.opname.endswith("_GLOBAL"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


class _Globals(dict[str, Any]):
    """A live view of a module's globals, in which the replaced objects give way to their copies."""

    def __init__(self, real: dict[str, Any], copier: "_Copier") -> None:
        super().__init__({name: value for name, value in real.items() if name.startswith("__")})
        self.real, self.copier = real, copier

    def __missing__(self, name: str) -> Any:
        return self.copier.copy(self.real[name])


class _Copier:
    def __init__(self, changed: dict[int, Any], copies: dict[int, Any]) -> None:
        self.changed, self.copies = changed, copies  # holding the originals keeps their ids from being used again

    def copy(self, old: Any) -> Any:
        if id(old) not in self.changed:
            return old
        if id(old) not in self.copies:
            self._make(old)
        return self.copies[id(old)]

    def _make(self, old: Any) -> None:
        # What can be filled in afterwards is registered first, because closures refer to each other in cycles.
        if isinstance(old, CellType):
            cell = self.copies[id(old)] = CellType()
            cell.cell_contents = self.copy(old.cell_contents)
        elif isinstance(old, dict | list | Runnable | BaseTool) or is_task(old):
            new = self.copies[id(old)] = copy.copy(old)
            slots: Any = new if isinstance(new, dict | list) else vars(new)
            for name, part in _parts(old).items():
                slots[name] = self.copy(part)
        elif isinstance(old, tuple):
            self.copies[id(old)] = tuple(map(self.copy, old))
        elif isinstance(old, functools.partial):
            partial = functools.partial(self.copy(old.func), *self.copy(old.args), **self.copy(old.keywords))
            vars(partial).update(vars(old))
            self.copies[id(old)] = partial
        else:
            self.copies.setdefault(id(old), self._function(old))

    def _function(self, old: FunctionType) -> FunctionType:
        parts = _parts(old)
        uses_changed_global = any(isinstance(key, tuple) and id(part) in self.changed for key, part in parts.items())
        scope = _Globals(old.__globals__, self) if uses_changed_global else old.__globals__
        cells = tuple(map(self.copy, old.__closure__ or ()))
        new = FunctionType(old.__code__, scope, old.__name__, self.copy(old.__defaults__), cells)
        for name in (*functools.WRAPPER_ASSIGNMENTS, "__dict__"):
            setattr(new, name, getattr(old, name))
        new.__kwdefaults__ = self.copy(old.__kwdefaults__)
        if uses_changed_global:  # type hints are looked up in the globals of the function that is wrapped
            new.__dict__ = {"__wrapped__": old, **old.__dict__}
        return new
