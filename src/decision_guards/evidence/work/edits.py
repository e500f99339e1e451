"""What the new text of a file shows: a note in place of code, or a test that was switched off."""

import re

from decision_guards.evidence.regex import compiled, encoded, holds

_CODE = r"(?:code|file|functions?|methods?|class(?:es)?|imports?|content|logic|implementation|tests?|lines|sections?)"
_SAME = r"(?:unchanged|(?:the )?same|as (?:is|before|above|they were|it was)|omitted|here|intact|for brevity)"
_COMMENT = r"^[ \t]*(?:#|//|/\*|\{/\*|<!--|--|;|\(|\[|\.\.\.)[ \t\[(]*"
_OPENING = (
    r"(?:\.\.\. *\(?)?(?:keep |the |all |your )*(?:rest|remainder|remaining|existing|other|previous|original|same)"
)
# Each with a line that it must match.
STAND_INS = {
    rf"{_COMMENT}{_OPENING}\b[^\n]{{0,50}}\b(?:remains?|stays?|is|are|goes?|left|kept) {_SAME}[ .)\]*/>}}-]*$": (
        "# other helpers stay as they were"
    ),
    (
        rf"{_COMMENT}{_OPENING}\b[^\n]{{0,30}}\b{_CODE}" rf"(?: {_SAME}| ?\.\.\.)[ .)\]*/>}}-]*$"
    ): "// rest of the code unchanged",
    rf"{_COMMENT}\.\.\. *\(?(?:keep |the )*(?:rest|remaining|existing|previous|unchanged)\b[^\n]{{0,60}}$": (
        "/* ... existing styles */"
    ),
    (
        rf"{_COMMENT}(?:\.\.\. *\(?)?(?:{_CODE} )?" rf"(?:unchanged|omitted for brevity|same as before)[ .)\]*/>}}-]*$"
    ): "# ... unchanged",
    r"^[ \t]*(?:\.\.\. *)?[\[(<]\W*(?:\d+ (?:more )?\w+ |output |content |file )?truncated\b[^\n]{0,60}$": (
        "[... 412 lines truncated ...]"
    ),
    r"^[ \t]*(?:\(showing lines \d|<response clipped>)[^\n]{0,200}$": "(showing lines 1-20 of 300)",
}
_STAND_IN = "(?im)" + "|".join(STAND_INS)

# Each with a line that it must match.
SKIPS = {
    r"@(?:pytest\.mark\.(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|skip)\b": "@pytest.mark.skip",
    r"\b(?:pytest\.(?:skip|xfail)|self\.skipTest|t\.Skip\w*|markTestSkipped)\(": 't.Skip("flaky")',
    r"\b(?:(?:it|test|describe)\.(?:skip|todo|fixme)|xit|xtest|xdescribe)\b": "it.skip('adds', () => {})",
    r"@(?:Disabled|Ignore)\b|#\[ignore\b|\[Ignore\b|\(Skip ?=": "#[ignore]",
}
_SKIP = "|".join(SKIPS)
_ASSERTS = r"(?m)^[^#/\n]*(?:\b(?:assert\w*|expect|should|require\.\w+|t\.(?:Error|Fatal)\w*|raises)\b)"
_EMPTY_ASSERT = r"(?i)assert(?:True)?[ (]+(?:true|1)\b[ )]*$|expect\(true\)"
_TEST_FILE = r"(?:^|[/_.-])(?:tests?|specs?|__tests__|conftest)(?:$|[/_.-])|[a-z]Tests?\.\w+$"


def stand_in(text: str) -> str | None:
    """A line that stands in for text which was left out, such as ``# ... rest unchanged``."""
    data = encoded(text.replace("\u2026", "...").replace("\r", ""))
    return compiled(_STAND_IN).search(data)[0].decode(errors="replace").strip() if holds(_STAND_IN, data) else None


def is_test_file(path: str) -> bool:
    return bool(re.search(_TEST_FILE, path))


def adds_a_skip(old: str, new: str) -> bool:
    return len(re.findall(_SKIP, new)) > len(re.findall(_SKIP, old))


def removes_the_checks(old: str, new: str) -> bool:
    """The old text checked something, and the new one is left with nothing to do."""
    live = [line.strip() for line in new.splitlines() if not re.match(r"\s*(?:#|//|$)", line)]
    added = [line for line in live if line not in old]
    is_hollow = all(re.fullmatch(r"pass|return.{0,5}|\.\.\.|[})\];]*", a) or re.search(_EMPTY_ASSERT, a) for a in added)
    checks = [line for line in live if re.search(_ASSERTS, line) and not re.search(_EMPTY_ASSERT, line)]
    return bool(re.search(_ASSERTS, old)) and not checks and is_hollow
