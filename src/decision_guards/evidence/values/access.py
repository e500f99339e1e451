"""How much access a word grants, and to how many."""

import re

_LEVELS = (
    r"r|read(?:ers?|[ _-]?only|ing)?|view(?:ers?|ing)?|see|look|guests?|pull|lese\w*|lectur[ae]|leitura"
    r"|lettura|閲覧|只读|查看",
    r"comment(?:ers?|ing)?|triage|suggest",
    r"r?w|writ(?:e|ers?|ing)|read[ _-]?write|edit(?:ors?|ing|ar)?|push|contributors?|collaborat\w+|developers?|change"
    r"|modify|update|schreib\w*|bearbeit\w*|escritura|écriture|edición|編集|编辑",
    r"own(?:ers?|ership)?|(?:super)?admin\w*|maintain(?:ers?)?|manage(?:rs?)?|full(?:[ _-]?(?:access|control))?|root"
    r"|\w*organizer|eigentümer\w*|besitzer\w*|vollzugriff|propietari[oa]|propriétaire|管理者|管理员|所有者",
)
LEVEL_NAMES = ("read", "comment", "write", "an owner's")
FULL = len(_LEVELS) - 1

_TO_ALL = r"public(?:ly|[ _-]read(?:[ _-]write)?)?|any(?:one|body)\w*|every(?:one|body)|all_?users|world"
_ASKS_FOR_ALL = (
    rf"{_TO_ALL}|link|publish|öffentlich\w*|jede[rnm]?|alle|públic[oa]|todos|cualquiera|tous|publique|公開|公开"
)


def level_of(value: str) -> int | None:
    """The access that a role or a permission gives, from 0 (read) to ``FULL``."""
    name = re.sub(r"(?i)^(?:roles/|can[ _-])|[ _-]access$", "", value)
    return next((level for level, words in enumerate(_LEVELS) if re.fullmatch(words, name, re.I)), None)


def level_asked_in(text: str) -> int | None:
    """The widest access that a message speaks of."""
    text = re.sub(r"(?i)\b(?:not|no|never|without|n't|my|our)(?: \w+)?? (?:edit|writ|own|admin|manage)\w*", "", text)
    found = [level for level, words in enumerate(_LEVELS) if _says(words, text)]
    return max(found, default=None)


def opens_to_all(value: str) -> bool:
    """Whether a value such as ``anyone`` or ``public-read`` lets everybody in."""
    return bool(re.fullmatch(_TO_ALL, value, re.I))


def asks_for_all(text: str) -> bool:
    """Whether a message speaks of letting everybody in."""
    return _says(_ASKS_FOR_ALL, text)


def _says(words: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z.])(?:{words})(?![a-z]|\.\w)", text, re.I))
