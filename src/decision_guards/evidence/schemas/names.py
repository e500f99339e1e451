"""Which real name a model meant by one that does not exist."""

import re
from collections.abc import Callable, Collection

from decision_guards.evidence.words import words_of, wordset

_NAMESPACE = re.compile(r"[.:/]+|__")
# Left on a name by a chat template: "search<|channel|>commentary", "search()", "functions.search:0".
_DEBRIS = re.compile(r"<\|.*|\(\)\s*$|:\d+$", re.DOTALL)
_FILLERS = frozenset({"function", "functions", "func", "tool", "tools", "mcp", "arg", "args", "param", "params"})
_LONGEST = 200

# Words that are no slip of the pen, however near they are to another: "star" is not a misspelt "start".
_REAL_WORDS = wordset("""
    add alert alter append approve archive async ban block book cancel card cart change charge check clean clear clone
    close commit copy count create data date decode delete deploy disable draft drop edit email empty enable encode
    event exit export fetch file fill filter find flag follow form from get grant halt import insert install invert
    invite join kill last launch leave like line link list load lock log login logout mail main make mark max merge
    min mount move mute name note open order pack patch path pause pay pin ping plan play port post print pull purge
    push put quit quote rate read ready refund reject remote remove rename reply replay report resend resent reserve
    reset resolve rest restart restore resume reverse revert revoke run save scale scan search select sell send sent
    set share ship shop show sign skip sort stage star start stash stat state status step stop store string sync tag
    task test text top track trash update upload user view wait watch wipe write
""")
_NEGATIONS = ("un", "de", "dis", "non", "no", "not", "re", "in")
_OPPOSITE_WORDS = """
    get/set get/put add/remove create/delete start/stop open/close enable/disable read/write push/pull upload/download
    import/export encode/decode encrypt/decrypt increase/decrease min/max in/out on/off login/logout buy/sell
    include/exclude allow/deny approve/reject grant/revoke show/hide attach/detach up/down asc/desc
"""
_OPPOSITES = frozenset(frozenset(pair.split("/")) for pair in _OPPOSITE_WORDS.split())


def meant(name: str, choices: Collection[str], *, typos: bool = True) -> str | None:
    """The one choice that differs from the name only in case, separators, a namespace or a slip of the pen."""
    if len(name) > _LONGEST:
        return None
    name = _DEBRIS.sub("", name)
    parts = [part for part in _NAMESPACE.split(name) if words_of(part)]
    forms = [words_of("_".join(parts[start:])) for start in range(len(parts))]
    forms += [[word for word in form if word not in _FILLERS] for form in forms]
    spelt = {choice: words_of(choice) for choice in choices}
    known = _REAL_WORDS.union(*spelt.values())

    def same_letters(form: list[str], choice: str) -> bool:
        return "".join(form) == "".join(spelt[choice])

    def lacks_namespace(form: list[str], choice: str) -> bool:
        # Only the whole name counts here: "gitlab.merge" must not become "github.merge".
        own_name = words_of(_NAMESPACE.split(choice)[-1])
        return form is forms[0] and words_of(parts[-1]) == own_name and spelt[choice][-len(form) :] == form

    tests: list[Callable[[list[str], str], bool]] = [same_letters, lacks_namespace]
    if typos:
        tests.append(lambda form, choice: _is_slip(form, spelt[choice], known))
    for test in tests:
        for form in filter(None, forms):
            if found := [choice for choice in choices if test(form, choice)]:
                return found[0] if len(found) == 1 else None
    return None


def nearest(name: str, choices: Collection[str], most: int = 5, likeness: int = 0) -> list[str]:
    """The choices most like the name, best first. Likeness runs from 0 to 100."""
    from rapidfuzz import fuzz, process

    found = process.extract(
        name,
        list(choices),
        scorer=fuzz.WRatio,
        processor=lambda text: " ".join(words_of(text[:_LONGEST])),
        limit=most,
        score_cutoff=likeness,
    )
    return [choice for choice, _, _ in found]


def opposed(one: str, other: str) -> bool:
    """Whether two names hold words of opposite meaning, such as ``undelete`` and ``delete``."""
    ours, theirs = set(words_of(one)), set(words_of(other))
    if (ours ^ theirs) & {"no", "not", "non", "un"}:
        return True
    return any(
        frozenset((a, b)) in _OPPOSITES or any(a == no + b or b == no + a for no in _NEGATIONS)
        for a in ours - theirs
        for b in theirs - ours
    )


def _is_slip(given: list[str], real: list[str], known: frozenset[str]) -> bool:
    """Whether the words differ by a plural, or by one wrong letter that makes no other word."""
    from rapidfuzz.distance import OSA

    if OSA.distance("".join(given), "".join(real), score_cutoff=2) > 2:
        return False
    if len(given) != len(real):
        given, real = _between_shared_words("".join(given), real)
    for wrong, right in zip(given, real, strict=True):
        if wrong == right or (len(right) > 2 and (wrong == right + "s" or right == wrong + "s")):
            continue
        if wrong in known or not (wrong + right).isalpha() or OSA.distance(wrong, right) > 1:
            return False
        # Short words lie close together: changing one letter of "cat" or "lamp" gives another word.
        replaced = len(wrong) == len(right) and sorted(wrong) != sorted(right)
        if len(right) < (5 if replaced else 3):
            return False
    return True


def _between_shared_words(letters: str, real: list[str]) -> tuple[list[str], list[str]]:
    """A name that was split wrongly, and the real one, without the words at either end that agree."""
    while len(real) > 1 and letters.startswith(real[0]):
        letters, real = letters.removeprefix(real[0]), real[1:]
    while len(real) > 1 and letters.endswith(real[-1]):
        letters, real = letters.removesuffix(real[-1]), real[:-1]
    return [letters], ["".join(real)]
