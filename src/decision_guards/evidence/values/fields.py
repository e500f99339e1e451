"""What the name of an argument, or of a result's field, hints that it is for."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from decision_guards.evidence.values.currencies import code_of
from decision_guards.evidence.words import singular, words_of, wordset

Role: TypeAlias = Literal[
    "recipient",
    "nonce",
    "id",
    "amount",
    "price",
    "currency",
    "count",
    "measure",
    "date",
    "prose",
    "name",
    "private",
    "access",
]

AMOUNTS = wordset(
    "amount sum betrag summe monto importe montant somme importo valor bedrag belopp kwota tutar сумма 金额 金額 금액"
)
PRICES = wordset("total subtotal price cost fee charge refund paid due balance tax shipping preis precio prix gesamt")
PRIVATE = wordset("ssn passport salary dob birth birthdate birthday iban card diagnosis licence license tin")

_RECIPIENTS = wordset(
    "to cc bcc recipient payee beneficiary receiver destination channel attendee participant invitee "
    "an empfaenger empfänger destinatario destinataire para"
)
_CONTACTS = wordset("email mail phone mobile tel telephone iban")
_SENDERS = wordset("from sender source reply")
_IDS = wordset("id ids uuid number no nr num ref reference nummer numero")
_NONCES = wordset("idempotency nonce correlation trace")
_UNITS = wordset("in cent minor unit usd eur gbp dollar euro value")
PROSE = wordset(
    "message body description comment note snippet summary reason memo review justification explanation question "
    "prompt thought topic term keyword"
)
"""An argument of one of these names holds words for people, whatever they look like."""
_MEASURES = wordset(
    "second minute hour day week month year duration timeout age percent percentage rate limit offset index size "
    "priority"
)
_BY_LAST_WORD: dict[str, Role] = {
    **dict.fromkeys(_MEASURES, "measure"),
    **dict.fromkeys(PRICES, "price"),
    **dict.fromkeys(AMOUNTS, "amount"),
    **dict.fromkeys(wordset("quantity qty count night passenger guest seat"), "count"),
    **dict.fromkeys(wordset("name from sender author title subject role nombre nom"), "name"),
    **dict.fromkeys(wordset("permission access level visibility scope audience"), "access"),
    **dict.fromkeys(PROSE | {"text", "content", "html", "page"}, "prose"),
    **dict.fromkeys(wordset("token code pin cvv zip"), "name"),
    **dict.fromkeys(("currency", "ccy"), "currency"),
}


@lru_cache(4096)
def words_in(name: str) -> tuple[str, ...]:
    """The words of a field's name, in the singular."""
    return tuple(map(singular, words_of(name[:100]))) if name.isascii() else (name[:100].lower(),)


@lru_cache(4096)
def role_of(name: str) -> Role | None:
    """What a field of this name holds."""
    words = words_in(name)
    if not words:
        return None
    if not _NONCES.isdisjoint(words) or words in (("client", "token"), ("request", "id")):
        return "nonce"
    if words[-1] in ("name", "type") or words[0] in _SENDERS:
        return "name" if words[-1] not in _IDS else "id"
    is_contact = not _CONTACTS.isdisjoint(words) and words[-1] in _CONTACTS | {"address", "number"}
    if is_contact or words[0] in _RECIPIENTS or (words[-1] in _RECIPIENTS and len(words) < 3):
        return "recipient"
    if not PRIVATE.isdisjoint(words) and words[-1] != "id":
        return "private"
    if words[-1] in _IDS or words[-1].endswith("nummer"):
        return "id"
    if words == ("currency", "code"):
        return "currency"
    meant = [word for word in words if word not in _UNITS] or words
    return "amount" if meant[0] == "amount" else _BY_LAST_WORD.get(meant[-1])


def is_currency(name: object, value: object) -> bool:
    """Whether a field holds a currency's code. In lower case, as ``"all"`` or ``"try"``, its name must say so too."""
    return code_of(value) is not None and (str(value).isupper() or role_of(str(name)) == "currency")


def noun_of(name: str) -> str:
    """What an id is the id of: ``order`` for ``orderIds``, and nothing for a bare ``id``."""
    return next((word for word in reversed(words_in(name)) if word not in _IDS), "")


def is_in_cents(name: str, *descriptions: str) -> bool:
    """Whether an argument's name, or a description of it, says that it counts hundredths."""
    says = r"(?i)\b(?:cents?|pence|centavos|centimes|c[eé]ntimos|(?:minor|smallest)(?: \w+)? units?)\b"
    return any(re.search(says, text) for text in (" ".join(words_in(name)), *descriptions))
