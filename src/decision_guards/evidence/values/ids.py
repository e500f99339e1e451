"""Finding identifiers in text, and remembering them as checksums that give away no value."""

import re

from decision_guards.evidence.regex import encoded
from decision_guards.evidence.words import has_digit

_SEPARATORS = bytes(code if chr(code).isalnum() and code < 128 else 32 for code in range(256))
_ID = re.compile(r"(?<![A-Za-z\d@.$€£])#?[A-Za-z\d]+(?:[-_][A-Za-z\d]+)*+(?![.,:/]\d|@)")
_ID_FORMS = re.compile(
    r"#?[A-Z]{1,5}(?:-?\d{3,}|-\d+)|#\d+|[a-z]{2,12}[_-](?:\d{3,}|(?=\w*\d)(?=\w*[A-Z])[A-Za-z\d]{8,})"
    r"|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d]{16,64}"
)
_SHORT_HASH = 7


def pieces_of(text: str) -> set[bytes]:
    """The runs of letters and digits that may be an id or part of one: those with a digit, and codes in capitals.

    A value has been seen if all its pieces have, so ``#W123`` matches ``W123``, and a hash matches its short form.
    """
    words = set(encoded(text).translate(_SEPARATORS).split())
    found = (word for word in words if not word.isalpha() or (len(word) > 4 and word.isupper()))
    return {(word[:_SHORT_HASH] if _is_hash(word) else word).lstrip(b"0").lower() for word in found} - {b""}


def is_identifier(value: str) -> bool:
    """Whether a value looks like an id, such as 4711, ORD-7 or PUNERT, and not like a word, a date or a sentence."""
    is_code = len(value) > 4 and value.isupper() and value.isalpha()
    is_word = bool(re.fullmatch(r"[!-~]{1,200}", value)) and "://" not in value and "@" not in value
    return is_word and (is_code or has_digit(value)) and not re.match(r"\d{4}-\d\d-\d\d", value)


def has_the_form_of_an_id(value: str) -> bool:
    """Whether its form alone shows a value to be an id: A100, ORD-7, ``pi_3Aa11Bb22Cc``, a UUID, a wallet's address."""
    return bool(_ID_FORMS.fullmatch(value))


def ids_in(text: str) -> list[re.Match[str]]:
    """The words of a message that look like ids."""
    return [found for found in _ID.finditer(text) if is_identifier(found[0])]


def is_written_in(value: str, text: str) -> bool:
    """Whether a text gives an id, in any case and with any separators: "ord 12" gives ``ORD-12``."""
    runs = re.findall(r"[^\W\d_]+|\d+", value[:200])
    if runs and value.isalnum() and value in re.findall(r"[^\W_]+", text):  # quicker than a pattern for each value
        return True
    if value.isdigit() and len(value) > 7 and value in re.sub(r"(?<=\d)[ .-](?=\d)", "", text):  # in groups
        return True
    pattern = r"[\W_]?".join(f"0*{run.lstrip('0')}" if run.isdigit() and run.strip("0") else run for run in runs)
    return bool(runs and re.search(rf"(?<![a-z\d]){pattern}(?![a-z\d])", text, re.I))


def is_in_a_range(value: str, said: str) -> bool:
    """As 7 is in "orders 1 to 20", and A107 in "A100-A120"."""
    if not (own := re.fullmatch(r"#?(\D{0,10})(\d{1,15})", value)):
        return False
    end = rf"#?{re.escape(own[1])}(\d{{1,15}})"
    ranges = re.findall(rf"(?<![\w-]){end} ?(?:-|–|to|through|bis|\.\.) ?{end}(?![\w-])", said, re.I)
    return any(int(low) <= int(own[2]) <= int(high) for low, high in ranges)


def shape_of(value: str) -> str:
    """What ids of one kind have in common: ``A100`` and ``B777`` are both ``a000``."""
    value = value.lstrip("#")
    if opaque := re.fullmatch(r"([a-z]{2,12}_)[A-Za-z\d]{8,}|[A-Za-z\d]{24,}", value):
        return f"{opaque[1] or ''}*"  # letters and digits at random, of no fixed length
    if re.fullmatch(r"[A-Z\d]{5,}", value) and not re.fullmatch(r"[A-Z]{0,3}\d+", value):
        return "x" * len(value)  # a booking code, with letters and digits anywhere
    return re.sub(r"\d", "0", re.sub(r"[A-Za-z]+", "a", value))


def prefix_of(value: str) -> str:
    """The letters that an id opens with, which often name its kind: ``ord`` in ``ORD-12``."""
    found = re.fullmatch(r"#?([A-Za-z]+)(?:[-_].*|\d+)", value)
    return found[1].lower() if found else ""


def _is_hash(word: bytes) -> bool:
    return len(word) > _SHORT_HASH and not word.isdigit() and not word.strip(b"0123456789abcdef")
