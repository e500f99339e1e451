"""Skipping the waits between retries during a replay, and no other sleep: a test's or a tool's own is meant."""

import asyncio
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import anyio

# The code whose sleeps are waits before a retry, as "module:function".
_RETRIERS = re.compile(
    r"""
    decision_guards\.steps:.*                               # the guards' backoff, and SystemOne's
    | \w+\._base_client:.*retry.*                           # OpenAI, Anthropic and the SDKs that are made like theirs
    | langchain\.agents\.middleware\.\w+_retry:.*
    | langgraph\.pregel\._retry:a?run_with_retry            # a node's RetryPolicy, but not its timeouts
    | (tenacity|backoff|urllib3\.util\.retry|botocore\.endpoint|google\.api_core\.retry)\b.*
    """,
    re.VERBOSE,
)
_MOMENT = 0.001  # not zero, so that code which polls does not spin


@contextmanager
def no_retry_waits() -> Iterator[None]:
    """Cut short the sleeps of known retry loops for the length of a ``with`` block."""
    with ExitStack() as patches:
        for module in (time, asyncio, anyio):
            patches.enter_context(mock.patch.object(module, "sleep", _hurried(module.sleep)))
        yield


def _hurried(real: Callable[..., Any]) -> Callable[..., Any]:
    def sleep(delay: float, *args: Any, **options: Any) -> Any:
        caller = sys._getframe(1)
        # A module that is imported meanwhile may keep this function, so it checks that it is still in use.
        in_use = sleep in (time.sleep, asyncio.sleep, anyio.sleep)
        if in_use and _RETRIERS.fullmatch(f"{caller.f_globals.get('__name__')}:{caller.f_code.co_name}"):
            delay = min(delay, _MOMENT)
        return real(delay, *args, **options)

    return sleep
