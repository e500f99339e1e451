"""What the output of a test run, a plan or ``git status`` says."""

import re
from typing import NamedTuple

from decision_guards.evidence.regex import COLOUR, compiled, encoded, holds

# A runner's own summary. Each with an output that it must match.
FAILED = {
    r"^[= ]*(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)(?:, \d+ \w+)*(?: in [\d.]+ ?s.*)?[= ]*$": "2 failed, 9 passed",
    r"^FAILED \((?:failures|errors)=.*": "FAILED (failures=1)",
    r"^\s*(?:Tests|Test Files|Test Suites):? +[1-9]\d* failed.*": "Tests:       1 failed, 4 passed, 5 total",
    r"^\s*(?:[1-9]\d* fail(?:ing)?|\S{1,3} fail [1-9]\d*)$": "  3 failing",
    r"^.*\bpassed\W+[1-9]\d* (?:tests )?failed.*|^FAILURES!": "FAILED | 3 passed | 1 failed (9ms)",
    r"^(?:FAIL\t\S+|test result: FAILED|Failed! +- Failed:).*": "FAIL\texample.com/cart\t0.1s",
    r"^\d+ (?:examples?|tests?|runs?),(?: \d+ assertions,)? [1-9]\d* failures?.*": "12 examples, 1 failure",
    r"Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9]).*": "Tests run: 9, Failures: 2, Errors: 0",
}
PASSED = {
    r"^[= ]*[1-9]\d* passed\b": "=== 9 passed in 1s ===",
    r"^OK(?: \(.*\))?$": "Ran 3 tests in 0.1s\n\nOK",
    r"^\s*(?:Tests:? +\d+ passed|\d+ passing\b)": "Tests:       5 passed, 5 total",
    r"^(?:ok +\t\S+|test result: ok|Passed! +- )": "ok  \texample.com/cart\t0.1s",
    r"\b0 failures\b|Failures: 0, Errors: 0": "12 examples, 0 failures",
    r"\bpass(?:ed)?\b.*(?:\n.*){0,3}?(?:\b0 (?:tests )?fail(?:ed)?\b|\bfail 0$)": " 9 pass\n 0 fail",
}
_FAILED, _PASSED = ("(?m)" + "|".join(table) for table in (FAILED, PASSED))
_ANY_SUMMARY = f"{_FAILED}|{_PASSED}"
_FAILING = r"(?m)^\s*(?:FAILED|FAIL:?|ERROR:?|--- FAIL:|\d+\)|test(?= \S+ \.\.\. FAILED)|[●✕✗×]) +(\S.{0,100})"

# How an infrastructure or schema tool says that its plan loses something.
DESTROYS = {
    r"Plan: .*\b[1-9]\d* to destroy": "Plan: 1 to add, 0 to change, 2 to destroy.",
    r"^\s*(?:-|\+-) ?[1-9]\d* to (?:delete|replace)": "    - 1 to delete",
    r"^\[[-~]\] AWS::.*\b(?:destroy|replace)$": "[-] AWS::RDS::DBInstance Db destroy",
    r"You are about to drop the (?:table|column).{0,80}": "You are about to drop the table `users`",
    r"Resource changes: .*\b[1-9]\d* to delete": "Resource changes: 1 to delete.",
}
_DESTROYS = "(?m)" + "|".join(DESTROYS)
_IS_A_PLAN = r"(?m)Plan: \d+ to|^No changes\.|^Resources:|There were no differences|Resource changes:"


class TestRun(NamedTuple):
    summary: str
    """The runner's line about failures, or nothing if all passed."""
    failing: tuple[str, ...] = ()
    """The lines that name the failed tests."""


def test_run_in(output: str) -> TestRun | None:
    """None if the output has no summary of a test run."""
    data = _plain(output)
    if not holds(_ANY_SUMMARY, data):
        return None
    if not (failed := compiled(_FAILED).search(data)):
        return TestRun("")
    names = (line.partition(" - ")[0] for line in re.findall(_FAILING, data.decode(errors="replace")))
    return TestRun(failed[0].decode(errors="replace").strip("= \n")[:120], tuple(dict.fromkeys(names))[:20])


def after_passing_tests(data: bytes) -> bytes | None:
    """What follows the last summary of a test run, if there is one and no summary tells of a failure."""
    if not holds(_PASSED, data) or holds(_FAILED, data):
        return None
    *_, last = compiled(_PASSED).finditer(data)
    return data[last.end() :].partition(b"\n")[2]


def losses_in_plan(output: str) -> str | None:
    """The line in which a plan says that it destroys something. Empty for a harmless plan, and None for no plan."""
    data = _plain(output)
    if holds(_DESTROYS, data):
        return str(compiled(_DESTROYS).search(data)[0].decode(errors="replace").strip())
    return "" if holds(_IS_A_PLAN, data) else None


def branch_in(output: str) -> str | None:
    """The current branch, as git's own messages give it."""
    said = (
        r"(?m)^(?:On branch |Switched to (?:a new )?branch '|Already on '|## (?=\S+\.\.\.)|\["
        r"(?=\S+ [\da-f]{7,}\]))([\w./-]+?)(?:\.\.\.|['\s]|$)"
    )
    return next(reversed(re.findall(said, output[:20_000])), None)


def _plain(output: str) -> bytes:
    """The end of the output, without colours, and with the line breaks of a result that is JSON."""
    text = output[-30_000:]
    text = text.replace("\\n", "\n").replace("\\t", "\t") if text[-1:] in "}]" else text
    return encoded(COLOUR.sub("", text) if "\x1b" in text else text).replace(b"\r", b"")
