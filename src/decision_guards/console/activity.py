"""Activity and threads: verdicts as rows, one verdict in full, and marking it."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictBool

from decision_guards.console.outcomes import outcomes_of
from decision_guards.console.verdicts import in_brief, in_full
from decision_guards.ledger import Ledger
from decision_guards.ledger.holds import labelled_holds
from decision_guards.ledger.records import LedgerEntry
from decision_guards.ledger.review_history import ReviewHistory
from decision_guards.pipeline.suggesting import cause_of, suggest
from decision_guards.pipeline.team_gate import gate_without_decider

_PAGE = 100
_NOT_APPROVED = "not approved"
"""Reviews that ended in an edit, a rejection or a timeout. They are stored as blocks, and not counted as such."""

_Seq = Annotated[int | None, Field(ge=0, lt=2**63)]


class _Query(BaseModel):
    guard: str | None = None
    tool: str | None = None
    action: str | None = None
    thread: str | None = None
    after: _Seq = None
    before: _Seq = None
    labelled_after: _Seq = None

    def filters(self) -> dict[str, Any]:
        filters = self.model_dump()
        if self.action == _NOT_APPROVED:
            return {**filters, "action": "block", "judge": "person"}
        return {**filters, "not_judge": "person" if self.action == "block" else None}


class _Keys(BaseModel):
    keys: list[str] = Field(max_length=_PAGE)


class _Thread(BaseModel):
    id: str = ""
    after: _Seq = None


class _Mark(BaseModel):
    id: str
    right: StrictBool
    seen: _Seq = None


class Activity:
    """Reads a ledger's verdicts for the page, and stores the marks of the person named ``by``."""

    def __init__(self, ledger: Ledger, by: str | None, settings: Path | None) -> None:
        self._ledger, self._by, self._settings = ledger, by, settings

    def page(self, query: dict[str, Any]) -> dict[str, Any]:
        """The newest rows that match, and whether there are more behind them."""
        filters = _Query.model_validate(query).filters()
        entries = list(self._ledger.verdicts(newest_first=True, limit=_PAGE + 1, **filters))
        return {"rows": [in_brief(entry) for entry in entries[:_PAGE]], "more": len(entries) > _PAGE}

    def thread(self, query: dict[str, Any]) -> dict[str, Any]:
        """A thread's verdicts in full, oldest first, whether there are later ones, and the id of its latest hold."""
        wanted = _Thread.model_validate(query)
        entries = list(self._ledger.verdicts(thread=wanted.id, after=wanted.after, limit=_PAGE + 1))
        hold = next(self._ledger.verdicts(thread=wanted.id, action="review", newest_first=True, limit=1), None)
        rows = [in_full(entry) for entry in entries[:_PAGE]]
        return {"rows": rows, "more": len(entries) > _PAGE, "hold": hold and hold.verdict.id}

    def summary(self, query: dict[str, Any]) -> list[dict[str, Any]]:
        """The counts of the verdicts that match."""
        return [
            asdict(
                replace(count, action=_NOT_APPROVED) if (count.action, count.judge) == ("block", "person") else count
            )
            for count in self._ledger.counts(**_Query.model_validate(query).filters())
        ]

    def outcomes(self, body: dict[str, Any]) -> dict[str, Any]:
        """What became of the calls with these ``review`` keys."""
        return outcomes_of(ReviewHistory(self._ledger), _Keys.model_validate(body).keys)

    def suggestion(self, query: dict[str, Any]) -> dict[str, Any]:
        """What would stop this needless hold, and the others with its cause that people have labelled wrong."""
        verdict = self._entry(query).verdict
        wrong, right = (labelled_holds(self._ledger, is_right, tool=verdict.tool) for is_right in (False, True))
        alike = [one for one in wrong if one.id != verdict.id and cause_of(one) == cause_of(verdict)]
        [found] = suggest([verdict, *alike], gate_without_decider(self._settings), right)
        return {**found._asdict(), "settings": self._settings and self._settings.name}

    def detail(self, query: dict[str, Any]) -> dict[str, Any]:
        """One verdict, with what became of its call if that was reviewed."""
        row = in_full(self._entry(query))
        return {
            **row,
            "outcome": row["review"] and self.outcomes({"keys": [row["review"]]}).get(row["review"]),
        }

    def mark(self, body: dict[str, Any]) -> dict[str, Any]:
        """Store a label, unless a person has given another since the one that the page had ``seen``."""
        mark = _Mark.model_validate(body)
        self._ledger.label(mark.id, mark.right, by=self._by, seen=mark.seen)
        return self.detail({"id": mark.id})

    def _entry(self, query: dict[str, Any]) -> LedgerEntry:
        if (entry := self._ledger.get(query.get("id", ""))) is None:
            raise ValueError("The ledger has no such verdict.")
        return entry
