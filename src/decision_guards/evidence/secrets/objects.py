"""Masking exceptions, and other objects whose text shows a credential."""

import copy
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from pydantic import ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

Mask: TypeAlias = Callable[[Any], Any]
"""Masks any data, and returns the very same object if it is clean."""

# Built-in exceptions keep these outside both args and __dict__.
_BUILT_IN = ("filename", "filename2", "strerror", "msg", "text", "path", "name", "reason", "object", "code", "value")


def printed_forms(value: Any) -> tuple[str, ...]:
    """Its str and its repr, as far as they work."""
    texts = []
    for show in (str, repr):
        with suppress(Exception):
            texts.append(show(value))
    return tuple(dict.fromkeys(texts))


def is_clean(value: Any, mask: Mask) -> bool:
    texts = printed_forms(value)
    return mask(texts) is texts


def masked_object(value: Any, mask: Mask) -> Any:
    """A copy with its attributes masked or, if that does not clean it, its masked text."""
    with suppress(Exception):  # many objects cannot be copied or changed
        twin = copy.copy(value)
        if twin is not value:
            _mask_attributes(twin, mask)
            if is_clean(twin, mask):
                return twin
    return mask(printed_forms(value)[0])


def _mask_attributes(value: Any, mask: Mask, also: tuple[str, ...] = ()) -> None:
    slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ()) if name[:2] != "__"]
    attributes = {}
    for name in (*getattr(value, "__dict__", ()), *slots, *also):
        with suppress(Exception):
            attributes[name] = getattr(value, name)
    for name, new in mask(attributes).items():
        if new is not attributes.get(name):
            with suppress(Exception):
                object.__setattr__(value, name, new)


def linked(error: BaseException) -> list[BaseException]:
    """An exception and all that its traceback shows, each before those that lead to it."""
    order: list[BaseException] = []
    seen: set[int] = set()
    waiting = [(error, False)]
    while waiting:
        link, opened = waiting.pop()
        if opened:
            order.append(link)
        elif id(link) not in seen:
            seen.add(id(link))
            members = link.exceptions if isinstance(link, BaseExceptionGroup) else ()
            others = (link.__cause__, link.__context__, *members, *link.args)
            waiting += [(link, True), *((other, False) for other in others if isinstance(other, BaseException))]
    return order


def masked_exception(error: BaseException, mask: Mask) -> BaseException:
    results: dict[int, BaseException] = {}
    links = linked(error)
    for link in links:
        results[id(link)] = _masked_link(link, mask, results)
    for link in links:
        result, suppressed = results[id(link)], link.__suppress_context__
        result.__cause__, result.__context__ = results.get(id(link.__cause__)), results.get(id(link.__context__))
        result.__suppress_context__, result.__traceback__ = suppressed, link.__traceback__
    return results[id(error)]


def copy_of_exception(error: BaseException, mask: Mask) -> BaseException:
    """A masked twin, without causes, for an exception that is data and so must not be changed."""
    try:
        twin = copy.copy(error)
    except Exception:  # its __init__ does not take its own args
        twin = _stand_in(error, mask)
    return _masked_link(twin, mask, {})


def _masked_link(error: BaseException, mask: Mask, results: dict[int, BaseException]) -> BaseException:
    _mask_attributes(error, mask, _BUILT_IN)
    if isinstance(error, BaseExceptionGroup):
        message, members = mask(error.message), [results.get(id(one)) or mask(one) for one in error.exceptions]
        if message is error.message and all(a is b for a, b in zip(members, error.exceptions, strict=True)):
            return error
        return _with_attributes(BaseExceptionGroup(message, members), error)
    if isinstance(error, ValidationError):
        return _masked_validation(error, mask)
    args = mask(error.args)
    if args is not error.args:
        object.__setattr__(error, "args", args)
    return error if is_clean(error, mask) else _stand_in(error, mask)


def _masked_validation(error: ValidationError, mask: Mask) -> BaseException:
    """Built anew: it cannot be changed, and it prints the two ends of a long input, which no pattern would know."""
    lines = [(line, {str(line["loc"][-1:] and line["loc"][-1]): line["input"]}) for line in error.errors()]
    parts = [(line["msg"], line["loc"], named) for line, named in lines]
    clean = mask(parts)
    if clean is parts:
        return error
    details = [
        InitErrorDetails(type=PydanticCustomError(line["type"], message), loc=place, input=next(iter(named.values())))
        for (line, _), (message, place, named) in zip(lines, clean, strict=True)
    ]
    return _with_attributes(ValidationError.from_exception_data(error.title, details), error)


def _stand_in(error: BaseException, mask: Mask) -> BaseException:
    """An exception with fixed text, of a subclass with the same name, so that the same handlers catch it."""
    kind, text = type(error), mask((*printed_forms(error), "")[0])
    body = {
        "__module__": kind.__module__,
        "__str__": lambda _: text,
        "__repr__": lambda _: f"{kind.__name__}({text!r})",
    }
    for base in kind.__mro__:
        with suppress(Exception):  # a class may refuse subclasses, or need arguments
            made: Any = type(kind.__name__, (base,), body)
            twin: BaseException = made.__new__(made)
            twin.args = (text,)
            return _with_attributes(twin, error)
    return RuntimeError(text)


def _with_attributes(twin: BaseException, error: BaseException) -> BaseException:
    vars(twin).update(vars(error))
    return twin
