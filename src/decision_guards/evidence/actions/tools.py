"""Describing a tool once: what the team declares of it, and what its name, description and schema say."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

from decision_guards.evidence.actions.profiles import Profile, profile_of
from decision_guards.evidence.readings import Effect
from decision_guards.evidence.values.fields import Role, is_in_cents, role_of, words_in
from decision_guards.evidence.words import stems_of, wordset
from decision_guards.formats.tools import ToolSpec

_FORMATS: dict[object, Role] = {"email": "recipient", "date": "date", "date-time": "date", "uuid": "id"}
_MONEY = wordset("money amount cent dollar euro pound yen usd eur gbp refund payment")
_PAYING_OUT = wordset("refund reimburse reimbursement repay credit return back compensate compensation chargeback")
_DEEPEST = 4


@dataclass(frozen=True)
class Declaration:
    """What a team says of a tool in ``effects=``. Each field but the first and ``unit`` names an argument."""

    effect: Effect | None = None
    amount: str | None = None
    unit: Literal["major", "minor"] | None = None
    """Whether the amount counts whole units, such as dollars, or the smallest ones, such as cents."""
    currency: str | None = None
    """An argument, or the ISO code that all its amounts are in."""
    target: str | None = None
    recipient: str | None = None

    @cached_property
    def roles(self) -> dict[str, Role]:
        """By the argument's name. One within another is written as ``amount.value``."""
        named: dict[Role, str | None] = {
            "amount": self.amount,
            "currency": self.currency,
            "id": self.target,
            "recipient": self.recipient,
        }
        return {".".join(name.split(".")[-2:]): role for role, name in named.items() if name}


@dataclass(frozen=True, eq=False)
class Tool:
    """All that can be known of a tool before it is called."""

    spec: ToolSpec
    declared: Declaration

    @cached_property
    def profile(self) -> Profile:
        return profile_of(self.spec)

    @cached_property
    def parameters(self) -> dict[str, Mapping[str, Any]]:
        """The schema of each argument, at any depth, by its own name."""
        return dict(_parameters(self.spec.schema, _DEEPEST))

    @cached_property
    def roles(self) -> dict[str, Role]:
        """What each argument is for, where its name, its format or the start of its description says."""
        found = {name: role_of(name) or _described_role(schema) for name, schema in self.parameters.items()}
        return {name: role for name, role in found.items() if role}

    @cached_property
    def is_about_money(self) -> bool:
        """Its name or its description speaks of money."""
        return not _MONEY.isdisjoint(stems_of(f"{self.spec.name} {self.spec.description[:300]}"))

    @cached_property
    def pays_out(self) -> bool:
        """It gives money back, as a refund does, and does not spend the user's own. An unknown act may."""
        words = stems_of(f"{self.spec.name} {self.spec.description[:200].partition('.')[0]}")
        is_plain = self.profile.act == "spend" and self.profile.verb != "refund"
        return (not _PAYING_OUT.isdisjoint(words) and "card" not in words) or (
            not is_plain and self.profile.act in ("spend", "run", None)
        )

    @cached_property
    def amount_argument(self) -> str | None:
        """The argument for its sum, as far as the tool's own definition shows."""
        named = (name for name, role in self.roles.items() if role == "amount")
        is_told = not self.parameters and "amount" in stems_of(self.spec.description)
        return self.declared.amount or next(named, "amount" if is_told else None)

    @cached_property
    def plain_numbers(self) -> list[str]:
        """The arguments that take a number, and whose names say nothing of what it is."""
        unnamed = {name: str(schema) for name, schema in self.parameters.items() if name not in self.roles}
        return [name for name, schema in unnamed.items() if "'number'" in schema or "'integer'" in schema]

    def counts_minor_units(self, argument: str) -> bool:
        """Whether this amount counts a currency's smallest unit, such as cents."""
        if self.declared.unit:
            return self.declared.unit == "minor"
        told = str(self.parameters.get(argument, {}).get("description", ""))
        return is_in_cents(argument, told, self.spec.description)


@lru_cache(2048)
def describe(spec: ToolSpec, declared: Declaration | None = None) -> Tool:
    """The same description for each call of a tool."""
    return Tool(spec, declared or Declaration())


def _parameters(schema: Any, depth: int) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The deepest first, so that an outer argument of the same name wins."""
    if not isinstance(schema, Mapping) or not depth:
        return
    listed, defined = (part if isinstance(part := schema.get(key), Mapping) else {} for key in ("properties", "$defs"))
    for inner in (*defined.values(), *listed.values(), schema.get("items")):
        yield from _parameters(inner, depth - 1)
    yield from ((str(name), one) for name, one in listed.items() if isinstance(one, Mapping))


def _described_role(schema: Mapping[str, Any]) -> Role | None:
    """By its format, or by its description: "The id of the order" is an id, and "Amount to pay" an amount."""
    if role := _FORMATS.get(str(schema.get("format"))):
        return role
    subject = re.split(r"[,.(:]| (?:of|to|for|in|that|which|on) ", str(schema.get("description", ""))[:80])[0]
    words = [word for word in words_in(subject) if word not in ("the", "a", "an", "optional")]
    return role_of("_".join(words)) if 0 < len(words) < 4 else None
