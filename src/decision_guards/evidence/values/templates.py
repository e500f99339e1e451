"""Finding the slots of a template that nobody filled in."""

import re
from collections.abc import Iterator

from decision_guards.evidence.words import words_of, wordset

# What a slot stands for. Brackets alone prove nothing: [URGENT], [sic] and [1] are meant as they stand.
_SLOT_WORDS = wordset(
    "name firstname lastname username surname date time address amount company recipient customer client sender "
    "number phone title position location insert your placeholder "
    "nombre fecha empresa nom prénom entreprise nome datum vorname nachname firma uhrzeit betrag naam imię имя дата "
    "姓名 名前 氏名 お名前 日付 日期 名字 이름"
)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.S)
_SLOT = re.compile(
    r"(?<!\$)\{\{ ?(?P<variable>[^\W\d][\w. ]{0,40})\}\}"
    r"|(?<![A-Za-z\d_\]\\/])(?:\[(?P<square>[^\W\d][^\d\[\]\n:|]{0,40})\](?![(\[:])"
    r"|\$?\{(?P<curly>[^\W\d]{2,40})\}|<(?P<angle>[A-Z][A-Za-z_ ]{2,40}|[a-z]+(?:[_ ][a-z]+){1,3})>)"
)
_GREETING = re.compile(r"\s*[^\W\d]+(?: [^\W\d]+\.?)? ")


def slots_in(text: str) -> Iterator[str]:
    """Slots such as ``[NAME]``, ``{{first_name}}`` and ``<Your Name>``, apart from those in quoted code."""
    text = _CODE.sub("", text)
    for found in _SLOT.finditer(text):
        name = found[found.lastgroup or 0]
        words = [*words_of(name), *name.lower().split()]
        after = text[found.end() : found.end() + 1]
        is_greeted = after in (",", "!") and _GREETING.fullmatch(text, 0, found.start())
        is_named = words[0] in ("insert", "your") or words[-1] in _SLOT_WORDS
        is_tag = found["square"] and found.start() == 0 and after == " "
        if found["variable"] or is_greeted or (is_named and not is_tag):
            yield found[0]
