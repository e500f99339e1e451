"""Logic written once, as a generator that yields the I/O it needs, and the two drivers that run it."""

import asyncio
import contextvars
import inspect
import time
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import ThreadPoolExecutor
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


def blocking(work: Callable[[], Any]) -> Do:
    """Work that reads the disk or needs much processor time. An event loop hands it to a thread."""
    return Do(work, lambda: asyncio.to_thread(work))


def calling(function: Callable[..., Any], *args: Any) -> Do:
    """A user's function, sync or async, under either driver. If it has an ``acall``, the async driver takes that."""

    def call() -> Any:
        answer = function(*args)
        if not inspect.iscoroutine(answer):
            return answer
        with ThreadPoolExecutor(1) as pool:  # this thread may be running an event loop already, as in a notebook
            return pool.submit(contextvars.copy_context().run, asyncio.run, answer).result()

    async def acall() -> Any:
        chosen = getattr(function, "acall", function)
        answer = chosen(*args) if inspect.iscoroutinefunction(chosen) else await asyncio.to_thread(chosen, *args)
        return await answer if inspect.isawaitable(answer) else answer

    return Do(call, acall)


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
