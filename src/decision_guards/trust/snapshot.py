"""A snapshot of trust: what each lower tier may settle, as canonical JSON with its hash."""

import hashlib
import json
import os
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from decision_guards.errors import check_version
from decision_guards.formats.files import MIB, read_text, write_atomically
from decision_guards.ledger import Ledger
from decision_guards.ledger.notes import Notes
from decision_guards.trust.promotion import Targets, TierScope, TierStatus

FORMAT = 1
_MAX_BYTES = 64 * MIB
_KIND = "trust.snapshot"


class TrustSnapshot(BaseModel):
    """Number 0 is the empty one, in which every tier is in shadow."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)

    number: int = 0
    targets: Targets = Field(default=Targets(), validation_alias="promise")
    statuses: tuple[TierStatus, ...] = Field(default=(), validation_alias="standings")
    last_verdict: int = 0
    """The ledger's ``seq`` at which the window closed."""
    labels_read: int = 0

    @cached_property
    def hash(self) -> str:
        """SHA-256 of the canonical JSON without this field. It is the snapshot's version."""
        return hashlib.sha256(_canonical({"format": FORMAT, **_spelt_out(self)})).hexdigest()

    @cached_property
    def by_scope(self) -> dict[TierScope, TierStatus]:
        return {status.scope: status for status in self.statuses}

    def to_record(self) -> dict[str, Any]:
        return {"format": FORMAT, "hash": self.hash, **_spelt_out(self)}

    @classmethod
    def from_record(cls, record: Any) -> Self:
        if not isinstance(record, dict) or type(record.get("format")) is not int or "hash" not in record:
            raise ValueError("It is not a snapshot from `decision-guards trust`.")
        check_version("The snapshot", record["format"], FORMAT)
        try:
            snapshot = cls.model_validate({k: v for k, v in record.items() if k not in ("format", "hash")})
        except ValidationError:
            snapshot = None
        if snapshot is None or snapshot.hash != record["hash"]:
            raise ValueError("The snapshot does not match its hash. Issue it again with `decision-guards trust`.")
        return snapshot

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.from_record(json.loads(read_text(path, _MAX_BYTES)))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"Cannot use the snapshot file {path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Workers read the file while it is replaced, so that happens in one step."""
        write_atomically(path, _canonical(self.to_record()))

    def issue(self, ledger: Ledger) -> bool:
        """Keep it in the ledger. False means that another has taken its number."""
        return Notes(ledger, _KIND).add(str(self.number), self.to_record())


def latest_snapshot(ledger: Ledger) -> TrustSnapshot:
    """The ledger's newest trust snapshot, or the empty one."""
    record = Notes(ledger, _KIND).latest()
    return TrustSnapshot() if record is None else TrustSnapshot.from_record(record)


def _spelt_out(value: Any) -> Any:
    """JSON data in which named tuples keep their names. A field with an alias is stored under that."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields.items()
        return {field.validation_alias or name: _spelt_out(getattr(value, name)) for name, field in fields}
    if hasattr(value, "_asdict"):
        return value._asdict()
    return [_spelt_out(item) for item in value] if isinstance(value, tuple) else value


def _canonical(data: Any) -> bytes:
    return json.dumps(data, sort_keys=True, separators=(",", ":")).encode()
