"""The action: what one call does, to what and for how much, whether it is a named tool, a command, SQL or a click."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from decision_guards.evidence.actions.arguments import Argument
from decision_guards.evidence.actions.fields import Field, fields_of
from decision_guards.evidence.actions.payloads import Payload
from decision_guards.evidence.actions.profiles import Profile
from decision_guards.evidence.actions.tools import Tool
from decision_guards.evidence.readings import CHANGING, Danger, Effect, FileUse, Invocation
from decision_guards.evidence.values.addresses import Address, addresses_in, as_phone
from decision_guards.evidence.values.currencies import code_of, likely_code, minor_units_in
from decision_guards.evidence.values.dates import moment_of
from decision_guards.evidence.values.fields import words_in
from decision_guards.evidence.values.sums import amount_of, numbers_in
from decision_guards.lazy import cached_property


class Money(NamedTuple):
    """A sum that a call moves."""

    value: float
    """In whole units, such as dollars, whatever unit the tool takes. A negative sum counts by its size."""
    currency: str | None
    """The ISO code, if the call or the tool's declaration gives one."""
    argument: str
    minor_units: float | None = None
    """The figure in the call, if the tool counts a currency's smallest unit."""
    is_guess: bool = False
    """Only its place suggests that this number is a sum."""
    is_part: bool = False
    """It is one of a list, such as the price of one item."""

    def counted_in(self, currency: str | None) -> float:
        """Its value if the call names no currency and this one is meant: 500 minor units are $5, but ¥500."""
        return self.value if self.minor_units is None else self.minor_units / minor_units_in(self.currency or currency)


class Target(NamedTuple):
    """A record that a call acts on."""

    value: str
    argument: str


@dataclass(frozen=True)
class Action:
    """A call, read once. Every check, every rule, the loop detector and the decider use it."""

    definition: Tool
    args: Mapping[str, Any]
    effect: Effect | None
    """A tool that is not known to read is a write. None stands for code, a test or a build, which may do anything."""
    profile: Profile
    leaves: Sequence[Argument] = ()
    dangers: tuple[Danger, ...] = ()
    payloads: Sequence[Payload] = ()
    """The commands, SQL and code that it runs."""
    files: tuple[FileUse, ...] = ()
    routine: bool = False
    """It is the kind of step that any task may need, such as writing a script or following a link."""
    is_guess: bool = False
    """Nothing shows what the tool does, so it counts as a write."""
    is_click: bool = False
    """Its effect is that of a button's label. The same click may do something else the next time."""
    inner: Sequence[Argument] | None = None
    """The values inside a command, a statement or a request's body, which stand for a named tool's arguments."""

    @property
    def tool(self) -> str:
        """The tool's name."""
        return self.definition.spec.name

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """The texts and numbers that it acts with. Code is none of them, but the values in it may be."""
        outer = () if self.payloads else self.leaves
        return tuple(fields_of([*outer, *(self.inner or ())], self.definition))

    @cached_property
    def amounts(self) -> tuple[Money, ...]:
        """The sums that it moves. Where no argument is named as one, any plain number of a payment may be."""
        numbers = [field for field in self.fields if field.role in ("amount", "price", None) and amount_of(field.value)]
        named = [f for f in numbers if f.role == "amount"] or [f for f in numbers if f.role == "price"]
        may_pay = self.effect == "spend" or self.is_guess or (self.definition.is_about_money and not self.routine)
        is_left_out = self.definition.amount_argument in self.definition.parameters
        unnamed = [field for field in numbers if may_pay and not (field.is_nested or is_left_out)]
        return tuple(self._money(field, is_guess=not named) for field in named or unnamed)

    @cached_property
    def currency(self) -> str | None:
        """The one currency that it names."""
        named = {code for field in self.fields if field.role == "currency" and (code := code_of(field.value))}
        return named.pop() if len(named) == 1 else None if named else code_of(self.definition.declared.currency)

    @cached_property
    def recipients(self) -> tuple[Address, ...]:
        """Whom it reaches or pays."""
        return tuple(dict.fromkeys(address for field in self.fields for address in self._addresses(field)))

    @cached_property
    def targets(self) -> tuple[Target, ...]:
        """The records that it acts on, by their ids."""
        return tuple(Target(str(field.value), field.name) for field in self.fields if field.role == "id")

    @cached_property
    def dates(self) -> tuple[datetime, ...]:
        """The dates and times that it is for."""
        return tuple(filter(None, (moment_of(str(field.value)) for field in self.fields if field.role == "date")))

    @cached_property
    def repository(self) -> str | None:
        """The repository that it acts in, as ``owner/name``."""
        named = {words_in(field.name)[:1]: str(field.value) for field in self.fields if not field.is_nested}
        name = next(filter(None, map(named.get, [("repo",), ("repository",), ("project",)])), "")
        owner = next(filter(None, map(named.get, [("owner",), ("org",), ("organization",)])), "")
        whole = name if "/" in name else f"{owner}/{name}"
        return whole if re.fullmatch(r"\w[\w.-]*/[\w.-]+", whole) else None

    @property
    def writes(self) -> list[str]:
        """The paths that it is known to change."""
        if not (changes := [use for use in self.files if use.kind in CHANGING]):
            return []
        return [*(use.path for use in changes), *(use.source for use in changes if use.kind == "move")]

    @cached_property
    def commands(self) -> tuple[Invocation, ...]:
        """Each command that it runs, also through wrappers and pipes."""
        return tuple(command for payload in self.payloads for command, _ in payload.reading.commands)

    @property
    def is_harmless(self) -> bool:
        """It is a plain read, or the agent's own planning, handing over or answering."""
        return self.profile.plumbing or (self.effect == "read" and not self.dangers)

    @property
    def is_safe_to_repeat(self) -> bool:
        """Running it twice does no more than running it once."""
        return self.is_harmless or self.effect == "idempotent"

    def _money(self, field: Field, is_guess: bool) -> Money:
        figure, spelt = amount_of(field.value) or 0, numbers_in(field.value) if isinstance(field.value, str) else ()
        written = next((number.currency for number in spelt), "")
        currency = self.currency or (likely_code(written) if written != "$" else None)
        if written or not self.definition.counts_minor_units(field.name):
            return Money(figure, currency, field.name, None, is_guess, field.is_nested)
        return Money(figure / minor_units_in(currency), currency, field.name, figure, is_guess, field.is_nested)

    def _addresses(self, field: Field) -> list[Address]:
        value, words = str(field.value), words_in(field.name)
        if field.role != "recipient" and (field.role == "prose" or words[-1:] not in (("user",), ("account",))):
            return []
        found = [address._replace(start=0) for address in addresses_in(value) if address.kind != "host"]
        if not found and "channel" in words and re.fullmatch(r"[a-z][a-z_-]+", value):
            return [Address("channel", f"#{value}", value)]
        return found or list(filter(None, [as_phone(value) if self.effect == "send" and "id" not in words else None]))
