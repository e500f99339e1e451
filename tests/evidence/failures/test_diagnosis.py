import json
import time
from email.utils import formatdate

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from decision_guards.evidence.failures import diagnose
from decision_guards.evidence.failures.causes import CAUSES, HINTS
from decision_guards.evidence.failures.diagnosis import cause_of
from decision_guards.evidence.failures.signs import FIELDS, OPENINGS, RECOVERIES, REPORTS, SENTENCES, TALLIES
from decision_guards.evidence.failures.text import any_of
from decision_guards.evidence.regex import compiled

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n    get(url, timeout=timeout)\n'
WORK = "step finished\n" * 2000


def failure_of(output):
    return found.failure_class if (found := diagnose(output)) else "no_failure"


def http_error(status, **headers):
    request = httpx.Request("GET", "https://example.com")
    return httpx.HTTPStatusError("no", request=request, response=httpx.Response(status, headers=headers))


@pytest.mark.parametrize("row", [*CAUSES, *HINTS], ids=lambda row: row.reason)
def test_each_cause_wins_its_examples(row):
    assert [cause_of(example).reason for example in row.examples] == [row.reason] * len(row.examples)


@pytest.mark.parametrize(
    "sign", [*REPORTS, *TALLIES, *OPENINGS, *SENTENCES, *FIELDS, *RECOVERIES], ids=lambda sign: sign.matches[0]
)
def test_each_sign_fits_its_examples(sign):
    pattern = compiled(any_of([sign]))
    assert [line for line in (*sign.matches, *sign.spares) if pattern.match(line.encode())] == list(sign.matches)


FAILURES = {
    "transient": [
        "Connection reset by peer",
        "Error: 503 Service Unavailable",
        "Error: ConnectionError('reset')\n Please fix your mistakes.",
        "curl: (28) Operation timed out after 30001 milliseconds",
        "HTTP/2 429\nretry-after: 3\n\n{}",
        "An error occurred (ThrottlingException) when calling the Query operation: Rate exceeded",
        "<html><head><title>502 Bad Gateway</title></head>\n<body>\n<h1>502</h1>\n<hr>\n</body></html>",
        '{"type": "error", "error": {"type": "overloaded_error"}}',
        {"ok": False, "error": "ratelimited"},
        '[{"message": "no exclusive access", "errorCode": "UNABLE_TO_LOCK_ROW"}]',
        'Get "https://example.com": net/http: TLS handshake timeout',
        {"statusCode": 500, "message": "oops"},
        TimeoutError(),
        ConnectionResetError(),
        httpx.ReadTimeout(""),
        http_error(503),
        ExceptionGroup("tasks", [TimeoutError()]),
    ],
    "environment": [
        WORK + "bash: line 1: jq: command not found",
        TRACEBACK + "ModuleNotFoundError: No module named 'yaml'",
        "node:internal/modules/cjs/loader:1080\n  throw err;\n\nError: Cannot find module 'x'\n    at a (b.js:1:1)\n}",
        'psql: error: connection to server at "db" failed: Connection refused',
        "a.c:1:10: fatal error: zlib.h: No such file or directory\ncompilation terminated.",
        {"stdout": "", "stderr": "sh: 1: make: not found", "exit_code": 127},
        ConnectionRefusedError(111, "Connection refused"),
    ],
    "code_bug": [
        "Warning: connection timed out\n" + TRACEBACK + "KeyError: 'name'",
        TRACEBACK + "ValueError: shapes must be equal",
        "\x1b[31merror[E0308]\x1b[0m: mismatched types\n --> src/main.rs:2:5",
        'Exception in thread "main" java.lang.NullPointerException\n' + "\tat A.b(A.java:1)\n" * 200,
        "panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/a.go:5 +0x1d\nexit status 2",
        'ERROR:  syntax error at or near "FORM"',
        "start\n  4 passing (20ms)\n  1 failing\n\n  1) adds",
        "[INFO] BUILD FAILURE\n[INFO] 1 s\n[ERROR] Failed to execute goal: Compilation failure\n[ERROR] -> [Help 1]",
        WORK + "FAILED tests/a.py::test_b - assert 1 == 2\n=== 1 failed, 9 passed in 0.1s ===",
    ],
    "permission": [
        "git@example.com: Permission denied (publickey).\nfatal: Could not read from remote repository.",
        'Error from server (Forbidden): pods is forbidden: User "a" cannot list resource "pods"',
        "{'message': 'Bad credentials', 'status': '401'}",
        {"errors": [{"message": "Not authorized"}], "data": None},
        PermissionError("no"),
        http_error(403),
    ],
    "user_error": [
        "cat: notes.txt: No such file or directory",
        "Error: the order has been shipped",
        "Customer 17 not found.",
        "Error: invalid value for 'timeout'",
        "Error response from daemon: No such container: web",
        {"code": "not_found", "message": "That customer is gone", "request_id": "a1"},
        {"detail": [{"loc": ["body", "age"], "msg": "field required"}]},
        b"fatal: pathspec 'x' did not match any files",
        [{"type": "text", "text": "Error: unknown city"}],
        {"isError": False, "content": [{"type": "text", "text": '{"error": "no such sheet"}'}]},
        ToolMessage("no luck", tool_call_id="1", status="error"),
        Command(update={"messages": [ToolMessage("Error: unknown city", tool_call_id="1")]}),
    ],
    "no_failure": [
        "",
        None,
        17,
        "No results found.",
        "2024-05-01 10:00:00 ERROR connection reset by peer\n2024-05-01 10:00:01 ERROR timed out",
        "ERROR: connection reset\nINFO: retrying\nINFO: connected",
        "src/a.py:10:    raise TimeoutError('slow')\nsrc/b.py:3:except PermissionError:",
        "ERROR: pip's dependency resolver does not take all packages into account.\nSuccessfully installed a-1",
        TRACEBACK + "KeyError: 'a'\n" + WORK,
        "Error handling in Go\n\nErrors are values.",
        "Ticket 7: the customer sees 503 Service Unavailable",
        "Forbidden Planet (1956)",
        "title: Cannot log in\nstate: open",
        "status: failed\nid: 7\nowner: ann",
        "error: null\nresult: 5",
        "Invalid rows: 0",
        "12 passed, 0 failed",
        "fix: invalid date parsing",
        "enabled: true\non_failure: error",
        {"error": None, "result": 3},
        {"loss": 0.2, "error": "0.03"},
        {"order": "A1", "status": "failed", "amount": 12},
        {"status": "success", "message": "Unable to do more"},
        [{"error": "disk full", "host": "a"}],
        {"errors": 4, "warnings": 0},
        {"id": 7, "status": "failed", "error": "timed out"},
        {"code": 404, "city": "Atlanta"},
        {"stdout": "Error: expected in this test", "exit_code": 0},
        {"stdout": "", "stderr": "", "exit_code": 1},
        json.dumps([{"level": "error", "message": "timed out"}]),
        ["Error: a", "Error: b"],
    ],
}


@pytest.mark.parametrize(
    ("expected", "output"),
    [(name, output) for name, outputs in FAILURES.items() for output in outputs],
)
def test_the_class_of_an_output(expected, output):
    assert failure_of(output) == expected


@pytest.mark.parametrize(
    ("tool", "args", "is_failure"),
    [
        ("read_file", {"path": "app.log"}, False),
        ("getPodLogs", {}, False),
        ("bash", {"command": "cd logs && tail -n 50 app.log | grep -v DEBUG"}, False),
        ("bash", {"command": "python a.py 2>&1 | tail"}, True),
    ],
)
def test_a_crash_in_a_log_that_was_read_is_content(tool, args, is_failure):
    assert (diagnose(f"started\n{TRACEBACK}KeyError: 'a'", tool, args) is not None) == is_failure
    assert diagnose("Error: app.log does not exist", tool, args).failure_class == "user_error"


@pytest.mark.parametrize(
    ("output", "seconds"),
    [
        ("Error: rate limit. Please try again in 1m30.5s.", 90.5),
        ("Error: rate limit. Please try again in 250ms.", 0.25),
        ("Error: rate limit, retry after 2 minutes", 120),
        ("Error: rate limit, try again in 5 seconds or 2 more", 5),
        ({"error": "rate limit", "retry_after_ms": 1500}, 1.5),
        (http_error(429, **{"retry-after": "7"}), 7),
        ("Error: rate limit", None),
    ],
)
def test_a_stated_wait(output, seconds):
    assert diagnose(output).stated_wait == seconds


def test_a_wait_stated_as_a_date():
    error = http_error(503, **{"retry-after": formatdate(time.time() + 600, usegmt=True)})
    assert 500 < diagnose(error).stated_wait <= 600


words = st.sampled_from(
    ["Error: ", "{", "[", '"error"', ":", "}", "\n", "\ud800", "\0", "exit code 9", "retry after 1", "x"]
)
keys = st.sampled_from(["error", "status", "stderr", "exit_code", "content", "isError", "results", "type", 1])
leaves = st.none() | st.integers() | st.booleans() | st.lists(words).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=6))
def test_any_output_that_is_known_to_have_failed_gets_a_class(output):
    assert failure_of(output) in FAILURES
    assert diagnose(output, failed=True).failure_class != "no_failure"


NOISY = "error: boom\n      at <anonymous> (/app/a.test.ts:4:9)\nValueError: expected\n\n"


@pytest.mark.parametrize(
    ("passed", "failed"),
    [
        (" 12 pass\n 1 skip\n 0 fail\nRan 13 tests.", " 11 pass\n 1 fail\nRan 12 tests."),
        ("# tests 4\n# pass 4\n# fail 0\n# skipped 0", "# tests 4\n# pass 3\n# fail 1\n# skipped 0"),
        ("ok | 3 passed | 0 failed (9ms)", "FAILED | 2 passed | 1 failed (9ms)"),
        ("100% tests passed, 0 tests failed out of 7", "86% tests passed, 1 tests failed out of 7"),
        ("Tests:       5 passed, 5 total\nTime: 1 s", "Tests:       1 failed, 4 passed, 5 total\nTime: 1 s"),
        ("ok  \texample.com/cart\t0.1s", "ok  \texample.com/cart\t0.1s\nFAIL\texample.com/tax\t0.1s"),
        ("9 passed in 1.2s", "9 passed in 1.2s\nfatal: not a git repository"),
    ],
)
def test_the_runners_summary_decides_whatever_the_tests_printed(passed, failed):
    assert diagnose(NOISY + passed, "bash", {"command": "make check"}) is None
    assert diagnose(NOISY + failed, "bash", {"command": "make check"})


@pytest.mark.parametrize(
    ("tool", "args", "entry", "complaint"),
    [
        ("bash", {"command": "tail -1 app.log"}, "[ERROR] insert failed", "tail: cannot open 'app.log' for reading"),
        ("bash", {"command": "ssh ops@db 'tail -1 /var/log/a'"}, "KeyError: 'x'", "ssh: connect to host db: refused"),
        ("get_logs", {"service": "api"}, "ERROR: connection reset", "Error: no such service"),
        ("read_file", {"path": "a.log"}, "FATAL: out of memory", "FileNotFoundError: a.log"),
    ],
)
def test_a_short_read_of_a_log_fails_only_if_the_reader_complains(tool, args, entry, complaint):
    assert diagnose(entry, tool, args) is None
    assert diagnose(complaint, tool, args)
    assert diagnose(ToolMessage(entry, tool_call_id="1", status="error"), tool, args)


def test_a_summary_of_tests_counts_whichever_figure_comes_first():
    assert diagnose("....E\n=== 110 passed, 2 skipped, 4 errors in 6.52s ===")
    assert not diagnose("....s\n=== 110 passed, 2 skipped in 6.52s ===")
