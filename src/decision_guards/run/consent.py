"""Which calls wait for a yes, and what a person has said about them since the user last wrote."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from decision_guards.run.facts import Attempt
from decision_guards.run.stamps import call_key, digest
from decision_guards.verdict import Verdict

Standing: TypeAlias = Literal["returned", "held", "released", "used", "rejected", "offered", "always"]
"""``returned`` to the model to be corrected; ``held`` for the user's yes; ``released`` by a yes and not run yet;
``used``, which is released and run; ``rejected`` by a person. Under an ``always_key``: ``offered`` while a hold
waits for the user, and ``always`` once an approval has said so."""


class Consent:
    """The standing of calls, by their ``call_key``."""

    def __init__(self, saved: Mapping[str, Standing], above: "Consent | None" = None) -> None:
        self.calls, self._above = dict(saved), above

    def __bool__(self) -> bool:
        return bool(self.calls or self._above)

    def of(self, key: str) -> Standing | None:
        """Only the real user's yes releases a call, so a sub-agent takes that from the agent above it."""
        own = self.calls.get(key)
        if self._above is None:
            return own
        above = self._above.of(key)
        if "rejected" in (own, above):
            return "rejected"
        if above == "always" or (above == "released" and own != "used"):
            return above
        return None if own == "released" else own

    def standing(self, attempt: Attempt, earlier: Sequence[Attempt] = ()) -> Standing | None:
        """One yes releases one call, even if the model makes it twice in one reply."""
        if not self:
            return None
        standing = self.of(key := call_key(attempt.spec.name, attempt.args))
        is_twin = standing == "released" and any(call_key(one.spec.name, one.args) == key for one in earlier)
        return "used" if is_twin else standing

    @property
    def held(self) -> list[str]:
        return [key for key, standing in self.calls.items() if standing == "held"]

    @property
    def to_report(self) -> dict[str, Standing]:
        """What the agent above must learn from this run."""
        return {key: standing for key, standing in self.calls.items() if standing not in ("returned", "released")}

    def answer(self, answer: Literal["yes", "no"] | None, always: bool = False) -> None:
        """The user wrote. A yes or a no settles the held calls, and all but an "always" is forgotten."""
        lasting = ("always", "offered") if always and answer == "yes" and self._above is None else ("always",)
        kept: dict[str, Standing] = {key: "always" for key, standing in self.calls.items() if standing in lasting}
        standing: Standing = "released" if answer == "yes" else "rejected"
        self.calls = kept | dict.fromkeys(self.held if answer else (), standing)


def always_key(verdict: Verdict, attempt: Attempt) -> str | None:
    """The same for holds of one kind on one tool or, where the tool runs code, on the same commands."""
    if verdict.action != "review" or verdict.guard == "limits" or verdict.judge == "fallback":
        return None
    code = [
        [command.words for command, effect in payload.reading.commands if effect != "read"] or payload.text
        for payload in attempt.call.payloads
    ]
    concerns = sorted(getattr(verdict, "flagged", ()))
    return digest("always", verdict.guard, verdict.approver == "staff", concerns, attempt.spec.name, code)
