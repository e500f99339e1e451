"""Personal data, found by its form and its checksum. All but cards and emails need the ``personal`` extra."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import Literal, TypeAlias, get_args

from decision_guards.evidence.secrets.spans import Span
from decision_guards.evidence.values.addresses import IBAN, addresses_in

Kind: TypeAlias = Literal["card", "bank_account", "national_id", "email", "phone"]
Finder: TypeAlias = Callable[[str], Iterator[Span]]

# For each kind: how its numbers are written, and the module of python-stdnum that checks one.
_NUMBERS: dict[Kind, dict[str, str]] = {
    "bank_account": {IBAN: "iban"},
    "national_id": {
        r"\d{3}-\d\d-\d{4}": "us.ssn",
        r"\d{3}\.\d{3}\.\d{3}-\d\d": "br.cpf",
        r"\d{8}-?[A-Z]": "es.dni",
        r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]": "it.codicefiscale",
        r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d": "fr.nir",
        r"\d{17}[\dX]": "cn.ric",
        r"\d{4} \d{4} \d{4}(?! \d)": "in_.aadhaar",
    },
}
# Cards are written whole, in fours, or as 4-6-5 and 4-6-4. Scripts that have no spaces put letters right beside them.
_CARD = re.compile(
    r"(?<![\dA-Za-z_-])(?<!\d\.)\d{4}(?:\d{10,15}|([\s.-]{1,2})(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))"
    r"(?![\dA-Za-z_]|-\w|\.\d)"
)
_ISSUED = re.compile(r"(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{17}")
_MAY_BE_A_PHONE = re.compile(r"\+\d[\d ().-]{6,22}\d|(?<![\w-])\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}(?![\w-])")


def finders_for(kinds: Iterable[Kind]) -> list[Finder]:
    kinds = list([kinds] if isinstance(kinds, str) else kinds)  # type: ignore[list-item]
    if wrong := [kind for kind in kinds if kind not in get_args(Kind)]:
        raise ValueError(f"personal holds kinds among {', '.join(get_args(Kind))}, not {wrong[0]!r}.")
    try:
        found = [_checked(kind, *row) for kind in kinds for row in _NUMBERS.get(kind, {}).items()]
        found += [_cards] * ("card" in kinds)
        return found + [_phones() for _ in {"phone"} & set(kinds)] + [_emails] * ("email" in kinds)
    except ImportError:
        raise ImportError("Masking personal data needs the 'personal' extra of decision-guards.") from None


def _checked(kind: Kind, pattern: str, module: str) -> Finder:
    is_valid, form = import_module(f"stdnum.{module}").is_valid, re.compile(rf"(?<![\w.-])(?:{pattern})(?![\w-]|\.\d)")

    def find(text: str) -> Iterator[Span]:
        for found in form.finditer(text):
            if is_valid(re.sub(r"[ -]", "", found[0])):
                yield _span(found, kind)

    return find


def _cards(text: str) -> Iterator[Span]:
    """Numbers in an issuer's range that pass Luhn's check."""
    for found in _CARD.finditer(text):
        digits = [unicodedata.digit(character) for character in found[0] if character.isdigit()]
        total = sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
        if total % 10 == 0 and _ISSUED.fullmatch("".join(map(str, digits))):
            yield _span(found, "card")


def _span(found: re.Match[str], kind: Kind) -> Span:
    before = found.string[max(found.start() - 3, 0) : found.start()]
    is_json_number = found[0].isdigit() and before.rstrip().endswith('":')
    return Span(*found.span(), kind.replace("_", "-"), '"' * is_json_number)


def _phones() -> Finder:
    """A number with no country code is read as a North American one."""
    matcher = import_module("phonenumbers").PhoneNumberMatcher

    def find(text: str) -> Iterator[Span]:
        for found in _MAY_BE_A_PHONE.finditer(text):
            for number in matcher(found[0], "US"):
                yield Span(found.start() + number.start, found.start() + number.end, "phone")

    return find


def _emails(text: str) -> Iterator[Span]:
    emails = (address for address in addresses_in(text) if address.kind == "email") if "@" in text else ()
    return (Span(one.start, one.start + len(one.written), "email") for one in emails)
