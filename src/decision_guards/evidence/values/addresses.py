"""Reading where something can be sent: email addresses, phone numbers, bank accounts, channels and hosts."""

import ipaddress
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from decision_guards.evidence.regex import compiled, encoded, holds

Kind: TypeAlias = Literal["email", "phone", "account", "channel", "host"]

IBAN = r"[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){3,7}(?: \d{1,3})?|(?: [A-Z\d]{4}){2} \d{3})"
_KINDS: dict[Kind, str] = {
    "email": r"\w[\w.+'-]*@(?:[A-Za-z\d-]+\.)+[A-Za-z]{2,}",
    "account": rf"\b(?:{IBAN}|0x[\da-fA-F]{{40}})\b",
    "phone": (
        r"\B\+\d(?:[ ().-]{0,2}\d){6,14}\b|(?:\(|\b)\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b"
        r"|\b0[1-9]\d{1,3}[ -]\d{3,4} ?\d{3,4}\b"
    ),
    "channel": r"\B#[a-z][\w-]+",
    "host": r"\b(?:https?://(?:[^\s/@\"]+@)?|www\.)[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)*",
}
_ANY = "|".join(f"({pattern})" for pattern in _KINDS.values())
_LONGEST = 254
URL = re.compile(r"""(?:\bhttps?://|\bwww\.)[^\s"'<>`]{1,8000}""")
_SUBSCRIBER_DIGITS = 9
"""Phone numbers are compared by their last digits, so that a country code or a leading zero makes no difference."""


class Address(NamedTuple):
    """Somewhere that a message or money can go."""

    kind: Kind
    key: str
    """The same for every way of writing it."""
    written: str
    start: int = 0


def addresses_in(text: str) -> Iterator[Address]:
    """The addresses in a text."""
    data = text.encode("ascii", "replace")  # one byte a character, so that places in both are the same
    for found in compiled(_ANY).finditer(data) if holds(_ANY, data) else ():
        kind, written = list(_KINDS)[found.lastindex - 1], found[0].decode()
        written = re.sub(r"^https?://(?:.*@)?", "", written) if kind == "host" else written
        if len(written) <= _LONGEST:
            yield Address(kind, _key(kind, written), written, found.start())


def has_address(text: str) -> bool:
    """Whether there is any, which is much quicker to tell than where."""
    return holds(_ANY, encoded(text))


def is_address(value: str) -> bool:
    """Whether the whole of a value is one or more mail addresses, a phone number or an account."""
    if "@" not in value and not re.search(r"\d{3}", value):
        return False
    found = [one for one in addresses_in(value) if one.kind in ("email", "phone", "account")]
    rest = len(re.sub(r"[^<>,;]*<|[>,;]|\s", "", value)) - sum(len(one.written.replace(" ", "")) for one in found)
    return bool(found) and rest <= 0


def as_phone(value: str) -> Address | None:
    """The value of a field that is known to hold a phone number, which may then be bare digits."""
    is_number = re.fullmatch(r"\+?[\d ().-]{7,24}", value) and len(_key("phone", value)) > 6
    return Address("phone", _key("phone", value), value) if is_number else None


def is_given_in(address: Address, text: str) -> bool:
    """Whether a text gives the address, however it is written there."""
    text = text.lower()
    if address.kind == "phone":
        return address.key in re.sub(r"(?<=\d)[ ().-]{1,2}(?=\d)", "", text)
    if address.kind == "account":
        return address.key in text.replace(" ", "")
    if address.kind == "host":  # whoever names a site names its subdomains
        labels = address.key.split(".")
        sites = [".".join(labels[start:]) for start in range(max(len(labels) - 1, 1))]
        return any(
            re.search(rf"(?<![a-z\d@.-])(?:www\.)?{re.escape(site)}(?![a-z\d-]|\.[a-z])", text) for site in sites
        )
    return bool(re.search(rf"(?<![a-z\d_.-]){re.escape(address.key.lstrip('#'))}(?![a-z\d_-]|\.[a-z])", text))


def is_local(host: str) -> bool:
    """Whether a host is this machine or on its own network."""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".localhost", ".internal", ".svc"))


def _key(kind: Kind, written: str) -> str:
    if kind == "phone":
        return re.sub(r"\D", "", written)[-_SUBSCRIBER_DIGITS:]
    return written.lower().replace(" ", "").removeprefix("www.")
