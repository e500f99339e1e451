"""Logic written once, as a generator that yields the I/O it needs, and the two drivers that run it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

T = TypeVar("T")


class Request(Protocol):
    """A piece of I/O. Its result is sent back into the generator, and its exception is thrown there."""

    def run(self) -> Any: ...

    def arun(self) -> Awaitable[Any]: ...


Steps: TypeAlias = Generator[Request, Any, T]


@dataclass(slots=True)
class Do:
    """Any I/O, given in both of its forms."""

    run: Callable[[], Any]
    arun: Callable[[], Awaitable[Any]]


def sleep(seconds: float) -> Do:
    return Do(lambda: time.sleep(seconds), lambda: asyncio.sleep(seconds))


def aside(steps: Steps[Any]) -> Do:
    """Steps that need much processor time. An event loop hands them to a thread."""
    return Do(lambda: run(steps), lambda: asyncio.to_thread(run, steps))


def driven(steps: Steps[Any]) -> Do:
    return Do(lambda: run(steps), lambda: arun(steps))


def run(steps: Steps[T]) -> T:
    resume: Callable[[Any], Request] = steps.send
    result: Any = None
    try:
        while True:
            request = resume(result)
            try:
                resume, result = steps.send, request.run()
            except BaseException as error:
                resume, result = steps.throw, error
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]


async def arun(steps: Steps[T]) -> T:
    resume: Callable[[Any], Request] = steps.send
    result: Any = None
    try:
        while True:
            request = resume(result)
            try:
                resume, result = steps.send, await request.arun()
            except BaseException as error:
                resume, result = steps.throw, error
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
