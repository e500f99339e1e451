"""The cassette that vcrpy's patches talk to: it scrubs, matches, and raises ``CassetteMiss``."""

# mypy: disable-error-code="import-untyped"

import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import wraps
from pathlib import Path
from typing import Any
from unittest import mock
from weakref import WeakKeyDictionary

import vcr.patch
from langchain_core.language_models import BaseChatModel
from vcr.cassette import Cassette
from vcr.matchers import method, uri
from vcr.record_mode import RecordMode
from vcr.request import Request

from decision_guards.errors import CassetteMiss
from decision_guards.guards.second_opinion import NO_OPINION, Opinion, SecondOpinion
from decision_guards.policy.breaches import BREACH
from decision_guards.policy.questions import DESTRUCTIVE
from decision_guards.steps import Steps
from decision_guards.testing import storage
from decision_guards.testing.bodies import as_text, parsed
from decision_guards.testing.matching import canonical, difference
from decision_guards.testing.scrubbing import Scrubber, restored
from decision_guards.testing.wording import reply_alone


@dataclass
class _TapeRequest:
    """A live request, worked out once, because vcrpy asks about it several times."""

    secrets: list[str]
    key: str
    answer: int | None
    """The interaction that is set aside for it, which no other thread can then take."""


class _NoFile:
    """A vcrpy persister that writes nothing. ``Tape.save`` writes the file, scrubbed, and only if the run went well."""

    @staticmethod
    def save_cassette(*_: Any, **__: Any) -> None:
        return None


class Tape(Cassette):  # type: ignore[misc]
    """A vcrpy cassette, so ``play_count``, ``all_played``, ``requests`` and ``responses`` are there to assert on."""

    def __init__(
        self,
        path: Path,
        mode: str,
        scrubber: Scrubber,
        volatile: Sequence[re.Pattern[str]],
        ignore_hosts: Sequence[str],
        cure: str,
    ) -> None:
        replays = mode == "none" or (mode == "once" and path.exists())
        vcr_mode = RecordMode.NONE if replays else RecordMode.NEW_EPISODES
        super().__init__(
            str(path),
            record_mode=vcr_mode,
            match_on=(method, uri),
            before_record_request=self._unless_ignored,
            persister=_NoFile,
        )
        self._file, self._mode, self._cure = path.absolute(), mode, cure  # the run may change directory
        self._scrubber, self._volatile, self._ignore_hosts = scrubber, volatile, ignore_hosts
        self._lock = threading.RLock()
        self._asked: WeakKeyDictionary[Request, _TapeRequest] = WeakKeyDictionary()
        self._keys: list[str] = []
        stored, version = storage.read_with_format(path) if path.exists() and mode != "rewrite" else ([], None)
        self._is_format_1 = replays and version == 1
        for item in stored:
            # Scrubbed again, in case the masker has learnt something since the recording.
            request, _ = scrubber.request(Request(**item["request"]))
            self.data.append((request, item["response"]))
            self._keys.append(self._key(request))
        self._old = len(self.data)

    def can_play_response_for(self, request: Request) -> bool:
        return not self._ignores(request) and self._look_up(request).answer is not None

    def play_response(self, request: Request) -> dict[str, Any]:
        asked = self._look_up(request)
        if asked.answer is None:
            raise self._miss(asked.key)
        return restored(self.data[asked.answer][1], asked.secrets)

    def filter_request(self, request: Request) -> Request | None:
        """vcrpy calls this just before it raises its own error, which is an ``Exception`` that clients retry."""
        if self._ignores(request):
            return None
        if self.write_protected:
            raise self._miss(self._look_up(request).key)
        return request

    def save(self) -> None:
        with self._lock:
            self._scrub_new()
            again = set(self._keys[self._old :])
            if not again and not (self._mode == "rewrite" and self._file.exists()):
                return
            replaced = {i for i in range(self._old) if self._mode == "all" and self._keys[i] in again}
            kept = [pair for index, pair in enumerate(self.data) if index not in replaced]
            storage.write(self._file, [{"request": asked._to_dict(), "response": answer} for asked, answer in kept])

    @contextmanager
    def patched(self) -> Iterator[None]:
        """Route the HTTP clients through this cassette. What they record is scrubbed when the block ends."""
        with ExitStack() as patches:
            patches.callback(self._scrub_new)
            patches.enter_context(mock.patch.object(BaseChatModel, "agenerate", _agenerate))
            if vcr.__version__.startswith("9."):
                patches.enter_context(mock.patch.object(vcr.patch, "force_reset", _real_connections))
            if self._is_format_1 and any(DESTRUCTIVE in key for key in self._keys):
                patches.enter_context(mock.patch.object(SecondOpinion, "_on_run", self._without_breach))
            patches.enter_context(self.use(path=self.path, tape=self))
            yield

    @classmethod
    def load(cls, *, tape: "Tape", **_: Any) -> "Tape":
        """vcrpy's ``use`` asks for a cassette here, and gets the one that is loaded already."""
        return tape

    def _without_breach(self, *_: Any) -> Steps[Opinion]:
        """An old recording of a decider replays with the questions that it holds. No answer is made up for it."""
        yield from ()
        problem = f"{self.path} is older than the question {BREACH}, so this replay does not ask it."
        warnings.warn(f"{problem} {self._cure}", stacklevel=1)
        return NO_OPINION

    def _scrub_new(self) -> None:
        """vcrpy adds to ``data`` by several routes, some of them private, so the result is scrubbed, not each route."""
        with self._lock:
            for index in range(len(self._keys), len(self.data)):
                request, response = self.data[index]
                clean, secrets = self._scrubber.request(request)
                self.data[index] = (clean, self._scrubber.response(response, secrets))
                self._keys.append(self._key(clean))

    def _unless_ignored(self, request: Request) -> Request | None:
        return None if self._ignores(request) else request

    def _ignores(self, request: Request) -> bool:
        return any(fnmatchcase(request.host or "", pattern) for pattern in self._ignore_hosts)

    def _key(self, request: Request) -> str:
        body = as_text(request.body)
        return canonical(request.method, request.uri, reply_alone(body) if self._is_format_1 else body, self._volatile)

    def _look_up(self, request: Request) -> _TapeRequest:
        with self._lock:
            if request not in self._asked:
                clean, secrets = self._scrubber.request(request)
                key = self._key(clean)
                answer = None if self._mode == "all" else self._take(key, clean)
                self._asked[request] = _TapeRequest(secrets, key, answer)
            return self._asked[request]

    def _take(self, key: str, request: Request) -> int | None:
        """The first unplayed match. Where requests differ in their ids alone, one with the same ids goes first."""
        free = [index for index in range(self._old) if self._keys[index] == key and not self.play_counts[index]]
        if not free:
            return None
        body = parsed(as_text(request.body))
        taken = next((index for index in free if parsed(as_text(self.data[index][0].body)) == body), free[0])
        self.play_counts[taken] += 1
        return taken

    def _miss(self, key: str) -> CassetteMiss:
        if not self._file.exists():
            problem = "There is no such cassette yet."
        elif not self._keys:
            problem = "The cassette is empty."
        elif times := self._keys.count(key):
            problem = f"It was recorded {times} time(s), and this run makes it more often."
        else:
            problem = f"It differs from the nearest recorded request:\n\n{difference(key, self._keys)}\n"
        return CassetteMiss(f"{key.splitlines()[0]} is not on {self.path}. {problem}\n{self._cure}")


@wraps(_real_agenerate := BaseChatModel.agenerate)
async def _agenerate(*args: Any, **options: Any) -> Any:
    """LangChain takes an error that is no ``Exception`` for a result, and fails on it in a way that is retried."""
    try:
        return await _real_agenerate(*args, **options)
    except AttributeError as error:
        if isinstance(error.obj, CassetteMiss):
            raise error.obj from None
        raise


_unpatching = threading.RLock()
_force_reset, _reset_patchers = vcr.patch.force_reset, vcr.patch.reset_patchers
_ENTRANCES = ("ConnectionCls", "handle_request", "handle_async_request")


@contextmanager
def _real_connections() -> Iterator[None]:
    """vcrpy 9 lifts all of its patches while ``requests`` connects, and other threads' requests then slip past it.

    This lifts only what a real connection needs, for one thread at a time, and leaves the clients' entrances patched.
    """

    def needed() -> Iterator[Any]:
        return (patcher for patcher in _reset_patchers() if patcher.attribute not in _ENTRANCES)

    with _unpatching, mock.patch.object(vcr.patch, "reset_patchers", needed), _force_reset():
        yield
