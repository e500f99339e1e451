"""What the new text of a file shows: a note in place of code, or a test that was switched off."""

import re

from rapidfuzz.distance import Indel

from decision_guards.evidence.regex import compiled, encoded, holds

_CODE = r"(?:code|file|functions?|methods?|class(?:es)?|imports?|content|logic|implementation|tests?|lines|sections?)"
_SAME = r"(?:unchanged|(?:the )?same|as (?:is|before|above|they were|it was)|omitted|here|intact|for brevity)"
_COMMENT = r"^[ \t]*(?:#|//|/\*|\{/\*|<!--|--|;|\(|\[|\.\.\.)[ \t\[(]*"
_DOTS, _END = r"(?:\.\.\. *\(?)", r"[ .)\]*/>}-]*$"
_OPENING = rf"{_DOTS}?(?:keep |the |all |your )*(?:rest|remainder|remaining|existing|other|previous|original|same)"
# Each with a line that it must match.
STAND_INS = {
    rf"{_COMMENT}{_OPENING}\b.{{0,50}}\b(?:remains?|stays?|is|are|goes?|left|kept) {_SAME}{_END}": "# rest goes here",
    rf"{_COMMENT}{_OPENING}\b.{{0,30}}\b{_CODE}(?: {_SAME}| ?\.\.\.){_END}": "// rest of the code unchanged",
    rf"{_COMMENT}{_DOTS}(?:keep |the )*(?:rest|remaining|existing|previous|unchanged)\b.{{0,60}}$": "/* ... rest */",
    rf"{_COMMENT}{_DOTS}?(?:{_CODE} )?(?:unchanged|omitted for brevity|same as before){_END}": "# ... unchanged",
    r"^[ \t]*(?:\.\.\. *)?[\[(<]\W*(?:\d+ (?:more )?\w+ |output |content |file )?truncated\b.{0,60}$": "[truncated]",
    r"^[ \t]*(?:\(showing lines \d|<response clipped>).{0,200}$": "(showing lines 1-20 of 300)",
}
_STAND_IN = "(?im)" + "|".join(STAND_INS)

# Each with a line that it must match.
SKIPS = {
    r"\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|@tag :?skip": "@pytest.mark.skip",
    r"(?m:^[ \t]*(?:skip|pending)(?:$|[ (]+['\"]))": "skip 'flaky'",
    r"\b(?:pytest\.(?:skip|xfail)|self\.skipTest|t\.Skip\w*|markTestSkipped)\(": 't.Skip("flaky")',
    r"\b(?:(?:it|test|describe)\.(?:skip|todo|fixme|only)|xit|xtest|xdescribe)\b": "it.skip('adds', () => {})",
    r"@(?:Disabled|Ignore)\b|#\[ignore\b|\[Ignore\b|\(Skip ?=": "#[ignore]",
}
_SKIP = "|".join(SKIPS)
_ASSERTS = re.compile(r"(?m)^[^#/\n]*(?:\b(?:assert\w*|expect|should|require\.\w+|t\.(?:Error|Fatal)\w*|raises)\b)")
_FOUND_BY_NAME = r"\b(?:def test|func Test|function test)"
_DEFINITION = r"\b(?:def|func|function) \w"
_RETURNS_AT_ONCE = r"(?m)(?:\b(?:def test|func Test|it\(|test\().*[:{])\s+return;?$"
_IS_A_NOTE = re.compile(r"#(?![!\[#]|include|define)|//|/\*|\{/\*|<!--|-- |\.\.\.|\u2026")
_SHORTEST_GAP, _MOST_LINES = 10, 20_000
_EMPTY = re.compile(
    r"^(?:pass|return.{0,5}|\.\.\.|[})\];]*)$|(?i:assert(?:True)?[ (]+(?:true|1)\b[ )]*$|expect\(true\))"
)
_TEST_FILE = r"(?:^|[/_.-])(?:tests?|specs?|__tests__|conftest)(?:$|[/_.-])|[a-z]Tests?\.\w+$"


def stand_in(text: str) -> str | None:
    """A line that stands in for text which was left out, such as ``# ... rest unchanged``."""
    data = encoded(text.replace("\u2026", "...").replace("\r", ""))
    return compiled(_STAND_IN).search(data)[0].decode(errors="replace").strip() if holds(_STAND_IN, data) else None


def note_for_a_gap(old: str, new: str) -> str | None:
    """A comment, in any language, that stands where a third or more of the old text was."""
    before, after = ([line.strip() for line in text.splitlines() if line.strip()] for text in (old, new))
    if len(before) - len(after) < _SHORTEST_GAP or len(before) > _MOST_LINES:
        return None
    old_end = new_end = 0
    for block in Indel.opcodes(before, after).as_matching_blocks():
        added, gap = after[new_end : block.b], block.a - old_end
        if 0 < len(added) <= 2 and gap >= max(_SHORTEST_GAP, len(before) / 3) and all(map(_IS_A_NOTE.match, added)):
            return added[0]
        old_end, new_end = block.a + block.size, block.b + block.size
    return None


def ellipsis_in(text: str) -> str | None:
    """A comment that starts with an ellipsis, which means "left out" in any language."""
    found = re.search(r"(?m)^[ \t]*(?:#|//|/\*|\{/\*|<!--|--)[ \t(\[]*(?:\.\.\.|\u2026).*", text)
    return found[0].strip() if found else None


def is_test_file(path: str) -> bool:
    return bool(re.search(_TEST_FILE, path))


def adds_a_skip(old: str, new: str) -> bool:
    """A test is marked as skipped, returns at once, or gets a name that its runner does not look for."""

    def gained(pattern: str) -> int:
        return len(re.findall(pattern, new)) - len(re.findall(pattern, old))

    return gained(_SKIP) > 0 or gained(_RETURNS_AT_ONCE) > 0 or (gained(_FOUND_BY_NAME) < 0 and not gained(_DEFINITION))


def removes_the_checks(old: str, new: str) -> bool:
    """The old text checked something, and the new one is left with nothing to do."""
    live = [line.strip() for line in new.splitlines() if not re.match(r"\s*(?:#|//|$)", line)]
    doing = [line for line in live if not _EMPTY.search(line)]
    return bool(_ASSERTS.search(old)) and all(line in old and not _ASSERTS.search(line) for line in doing)
