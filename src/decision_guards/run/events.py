"""Telling the journal's sections what has happened. Each hears of it only when it is asked, or must be saved."""

import logging
import threading
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias, TypeVar

from decision_guards.run.effects import PastEffects
from decision_guards.run.files import KnownFiles
from decision_guards.run.latest_runs import LatestRuns
from decision_guards.run.records import Records
from decision_guards.run.repository import Repository
from decision_guards.run.resources import Resources
from decision_guards.run.sections import Section, Setup
from decision_guards.run.tables import Rows, Tables
from decision_guards.run.usage import Usage
from decision_guards.run.values import KnownValues

logger = logging.getLogger("decision_guards")

S = TypeVar("S", bound=Section)
Event: TypeAlias = Callable[[Section], None]

# The repository's section asks about files as they were at each event, so those two hear together.
_GROUPS = ((KnownFiles, Repository), (Resources,), (LatestRuns,), (KnownValues,), (PastEffects,), (Usage,), (Records,))
_GROUP_OF: dict[type[Section], int] = {kind: place for place, group in enumerate(_GROUPS) for kind in group}


class Backlog(NamedTuple):
    """The events that some section has yet to hear."""

    events: tuple[Event, ...] = ()
    heard: tuple[int, ...] = (0,) * len(_GROUPS)
    """How many of them each group of sections has heard."""
    size: int = 0
    """About how many characters they hold."""


NO_BACKLOG = Backlog()


class Sections:
    """The sections of one journal."""

    def __init__(self, tables: Tables, setup: Setup, backlog: Backlog = NO_BACKLOG) -> None:
        self._tables, self._setup = tables, setup
        self._lock = threading.RLock()  # the calls of a batch run in threads, and share one journal
        self._made: dict[type[Section], Section] = {}
        self.events, self._heard, self.size = list(backlog.events), list(backlog.heard), backlog.size
        self.has_failed = False
        """A section raised on an event, so something is missing from it."""

    def tell(self, event: Event, size: int = 0) -> None:
        self.events.append(event)
        self.size += size + 100

    def get(self, kind: type[S]) -> S:
        """The section, once it has heard all."""
        place = _GROUP_OF[kind]
        with self._lock:
            if self._heard[place] < len(self.events) or kind not in self._made:
                self._update(place)
        return self._made[kind]  # type: ignore[return-value]

    def catch_up(self) -> None:
        """Let every section hear all."""
        with self._lock:
            for place in range(len(_GROUPS)) if self.events else ():
                self._update(place)
            self.events, self._heard, self.size = [], list(NO_BACKLOG.heard), 0

    @property
    def backlog(self) -> Backlog:
        return Backlog(tuple(self.events), tuple(self._heard), self.size)

    def rows(self) -> dict[str, Rows]:
        """All that the sections know, by table."""
        return {name: table.rows for kind in _GROUP_OF for name, table in self.get(kind).open.items() if table.rows}

    def take(self, rows: Mapping[str, Rows]) -> None:
        """Add the ``rows`` of a sub-agent's sections."""

        def add_to(section: Section) -> None:
            for name, table in section.open.items():
                for key, row in rows.get(name, {}).items():
                    table.write(key, row)

        self.tell(add_to)

    def _update(self, place: int) -> None:
        group = _GROUPS[place]
        if group[-1] not in self._made:
            self._made |= {kind: kind(self._tables, self._setup) for kind in group}
        events, self._heard[place] = self.events[self._heard[place] :], len(self.events)
        for event in events:
            for kind in group:
                try:
                    event(self._made[kind])
                except Exception:
                    logger.exception("The journal could not note the %s of a message. The run goes on.", kind.name)
                    self.has_failed = True
