"""Questions as an entailment model needs them: statements, and the text that they are about.

Such a model judges "The message is urgent." far better than "Is the message urgent?". The rewriting knows only English.

A Noul is tested as a statement, and so is its ``criteria.true``: the likelier counts. A Choice tests "This text is
about OPTION" for each option. A Score tests each level, and with bare levels (Low, High) it tests "How urgent is this?"
as "This is urgent". A question that names a passage or a key is tested against that part of the state alone.
"""

import re
from typing import Any

from langchain_core.decisions import Choice, Noul, Score

from decision_guards.deciders.answers import TextQuestion
from decision_guards.formats.jsontext import as_text, plain

# Without a tagger, a subject ends at its first noun, unless one of these nouns or a number follows.
_NOUNS = r"(?:call|message|output|result|request|reply|answer|text|code|query|command|name|line|ticket|\d+)s?"
_SUBJECT = (
    r"(?:(?:the|an?|any|its|their|our|my|your|this(?! (?:an?|the|about)\b| \w+$)|these(?! \w+$)) )?"
    rf"(?:(?:\w+'s|latest|last|first|final) )*(?:\"[^\"]+\"|`[^`]+`|\S+)(?: {_NOUNS}\b)*"
)
_DROPPED = re.compile(r"(?:do|does|did|will|would) (.+)", re.IGNORECASE)
_INVERTED = re.compile(rf"(is|are|was|were|has|have|can|could|should|might|must) ({_SUBJECT}) (.+)", re.IGNORECASE)
_DEGREE = re.compile(rf"how (?!much|many)(\w+) (?:is|are|was|were|does|do|did) ({_SUBJECT})(.*)", re.IGNORECASE)
_LINKING_VERB = re.compile(r"^ (?:appear|seem|sound|look|feel)\b")
_BARE_LEVEL = re.compile(
    r"(?:(?:very|not at all|none|no|low(?:est)?|medium|moderate(?:ly)?|high(?:est)?"
    r"|slightly|somewhat|extremely|\d+)\b ?)+\.?",
    re.IGNORECASE,
)

# A key ({0}) points when it is what the question is about. In 'Does it go beyond "request"?' it is only a yardstick.
_VERBS = "is|are|was|were|does|do|did|has|have"
_POINTERS = rf"\b(?:{_VERBS}) (?:the )?[\"`']{{0}}[\"`'.\[]|\.{{0}}[\"`.\[]"
_LOOSE_POINTERS = rf"{_POINTERS}|\b(?:{_VERBS}|rate|judge|of) (?:the {{0}}\b(?! {_NOUNS}\b|')|(?:the )?[\"`']{{0}}\b)"

_QUERY_KEYS, _LONGEST_QUERY = ("query", "question"), 300
_RELEVANCE = re.compile(r"\b(?:relevan|relate|answers? the|address|match|useful|help)", re.IGNORECASE)


def pose(state: Any, question: TextQuestion) -> tuple[str, list[str]]:
    """The text to read, and the statements to test on it.

    There is a statement for each option or level, except that a Score may have a single one, for its top level.
    Each of a Noul's statements is a way of saying yes.
    """
    instructions = " ".join(as_text(question.instructions).split())
    state, (asked, context) = plain(state), _split(instructions)
    if isinstance(question, Score) and (key := _query_key(state, asked)):
        # The model cannot compare two parts of one text, but it can compare the text with a statement.
        claims = [f'This text is relevant to "{state.pop(key)}"']
    elif isinstance(question, Score):
        claims = _levels(asked, [as_text(level) for level in question.criteria])
    elif isinstance(question, Choice):
        claims = [f"This text is about {_option(name, words)}." for name, words in question.criteria.items()]
    else:
        yes = as_text(question.criteria.true or "") if question.criteria else ""
        claims = [_declared(words) for words in (asked, yes) if words] or ["This is true."]
    meant = _narrowed(state, instructions, loosely=not isinstance(question, Noul))
    return "\n".join([*context, *_lines(meant)]), claims


def _split(instructions: str) -> tuple[str, list[str]]:
    """The sentence that asks, without its question mark, and the others, which are read along with the state."""
    sentences = re.split(r"(?<=[.?]) (?=[A-Z])", instructions)
    asks = [sentence for sentence in sentences if sentence.endswith("?")]
    if len(asks) != 1:
        return instructions.removesuffix("?"), []
    return asks[0].removesuffix("?"), [sentence for sentence in sentences if sentence != asks[0]]


def _query_key(state: Any, asked: str) -> str | None:
    """The key of the query, if the question is how relevant the rest of the state is to one."""
    if not (isinstance(state, dict) and len(state) > 1 and _RELEVANCE.search(asked)):
        return None
    short = (key for key in _QUERY_KEYS if isinstance(state.get(key), str) and len(state[key]) <= _LONGEST_QUERY)
    return next((key for key in short if re.search(f"{key}|relevan", asked, re.IGNORECASE)), None)


def _levels(asked: str, levels: list[str]) -> list[str]:
    degree = _DEGREE.fullmatch(asked)
    if not all(map(_BARE_LEVEL.fullmatch, levels)):
        return [_sentence(f"{degree[2] if degree else 'this'} is {level[:1].lower()}{level[1:]}") for level in levels]
    if degree:  # "Low" says nothing until it is low in something
        return [_sentence(f"{degree[2]} is {degree[1]}{_LINKING_VERB.sub('', degree[3])}")]
    return [f"{asked}? {_sentence(level)}" for level in levels]


def _declared(asked: str) -> str:
    if found := _DROPPED.fullmatch(asked):
        return _sentence(found[1])
    if found := _INVERTED.fullmatch(asked):
        return _sentence(f"{found[2]} {found[1].lower()} {found[3]}")
    return _sentence(asked)


def _option(name: str, description: Any) -> str:
    label = name.replace("_", " ")
    return f"{label}: {as_text(description).rstrip('.')}" if description else label


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."


def _narrowed(value: Any, instructions: str, loosely: bool, name: str = "") -> Any:
    """The parts that the instructions point at, or everything if they point at none.

    The statements of a Score or Choice hold little of its instructions, so ``loosely`` lets "is the KEY" point too.
    """
    if isinstance(value, list):
        stem = re.escape(name.removesuffix("s"))
        places = re.findall(rf"\b{stem}s?(?:\[(\d{{1,6}})\]| #?(\d{{1,6}})\b)", instructions, re.I) if name else []
        indices = {int(index) if index else int(number) - 1 for index, number in places}
        return [item for i, item in enumerate(value) if i in indices] or value
    if not isinstance(value, dict):
        return value
    named = [key for key in value if _says(instructions, key, r"(?<!\w){}(?!\w)")]
    pointers = _LOOSE_POINTERS if loosely else _POINTERS
    if any(_says(instructions, key, pointers) and _family(key) == key for key in named):
        kept = named
    else:  # "passage 2" rules out the other passages, and leaves the query
        families = {_family(key) for key in named}
        kept = [key for key in value if key in named or _family(key) not in families]
    return {key: _narrowed(value[key], instructions, loosely, key) for key in kept}


def _says(instructions: str, key: str, pattern: str) -> bool:
    spelt = "[ _]".join(map(re.escape, re.split("[ _]", key)))
    return bool(key and re.search(pattern.format(spelt), instructions, re.IGNORECASE))


def _family(key: str) -> str:
    return re.sub(r"\d+", "#", key)


def _lines(value: Any, name: str = "") -> list[str]:
    if isinstance(value, dict) and value:
        return [line for key, item in value.items() for line in _lines(item, f"{name} {key}".strip())]
    if isinstance(value, list) and value:
        return [line for item in value for line in _lines(item, name)]
    return [f"{name.replace('_', ' ')}: {as_text(value)}" if name else as_text(value)]
