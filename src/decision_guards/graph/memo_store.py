"""Where a graph keeps the journal's memo from one node to the next."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig

from decision_guards.graph import internals, tasks
from decision_guards.run.journal import Journal
from decision_guards.run.memos import Memo
from decision_guards.run.stamps import KEY, stamp_of


class MemoStore:
    """The memo about one list of messages, as one run of a node sees it.

    Its ``home`` is our ``channel`` of the checkpoint, or the ``run``'s own memory if nothing stores the run. A state
    may declare a ``field`` for it, which the app then sees and may pass on. A graph that is built by hand has neither,
    so there the newest ``reply`` carries the memo.
    """

    def __init__(self, config: RunnableConfig, key: str, history: Sequence[BaseMessage], is_cached: bool) -> None:
        self._config, self._key, self._history = config, key, history
        self.home = internals.memo_home(config, is_cached)
        self._kept: dict[str, Any] = tasks.kept_for_run(config).setdefault(("memos", key), {})
        self._step = config.get("metadata", {}).get("langgraph_step")
        self._is_forgotten = False

    def load(self) -> Memo | None:
        """The memo as it was when this step of the graph began, so nodes that run side by side get the same."""
        if self.home == "reply":
            return stamp_of(carrier)["memo"] if (carrier := self._carrier()) else None
        if self._is_forgotten:
            return None
        if self.home != "run":
            return internals.saved_memo(self._config, self._key)
        step, before, latest = self._kept.get("memo", (None, None, None))
        return before if step == self._step else latest  # type: ignore[no-any-return]

    def save(self, memo: Memo, whole_after: int | None = None) -> dict[str, Any]:
        """Returns what the new reply must be stamped with. For ``whole_after``, see ``internals.save_memo``."""
        if self.home in ("channel", "field"):
            internals.save_memo(self._config, self._key, memo, whole_after)
        elif self.home == "run":
            self._kept["memo"] = self._step, self.load(), memo
        elif carrier := self._carrier():
            carrier.response_metadata[KEY]["memo"] = None
        return {"memo": memo} if self.home == "reply" else {}

    def forget(self) -> None:
        """The app has cleared the chat. A memo on a reply has gone with that."""
        if self.home != "reply" and self.load():
            self._is_forgotten = True
            self.save({})

    def take_journal(self) -> Journal | None:
        """The live journal that the last turn has left, which spares this one rebuilding it from the memo."""
        return self._kept.pop("journal", None)  # type: ignore[no-any-return]

    def leave_journal(self, journal: Journal) -> None:
        """Not where each memo is stored whole: a live journal's older rows are not masked."""
        if self.home in ("channel", "run"):
            self._kept["journal"] = journal

    def _carrier(self) -> BaseMessage | None:
        return next((message for message in reversed(self._history) if stamp_of(message).get("memo")), None)
