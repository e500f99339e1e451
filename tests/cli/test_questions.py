"""The ask, lint and serve commands."""

import io
import json
import re
import signal
import subprocess
import sys

import pytest

from decision_guards.cli import main, question_files
from decision_guards.deciders import Static, SystemOne, registry
from tests.deciders.helpers import ALL, call_sync, serving

QUESTIONS = {name: question.model_dump(exclude_none=True) for name, question in ALL.items()}


@pytest.fixture(autouse=True)
def decider(monkeypatch, tmp_path):
    static = Static({"urgent": 0.9, "anger": 2})
    monkeypatch.setitem(registry._FACTORIES, "fixed", lambda rest: static)
    monkeypatch.setenv("DECISION_GUARDS_DECIDER", "fixed")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.json").write_text(json.dumps(QUESTIONS))
    (tmp_path / "cut.json").write_text('{"subject": "The site is')
    return static


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        return ended.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("extra", "line"),
    [
        ([], "answer: no (P(yes) 0.00)"),
        (["--option", "[red]a\x1b=First", "--option", "b"], r"answer: [red]a\x1b (confidence 1.00)"),
        (["--level", "Low", "--level", "High"], "answer: 0.00, likeliest 'Low' (confidence 1.00)"),
    ],
)
def test_ask_one_question(command, decider, extra, line):
    assert command("ask", "Is it?", "--state", "42", *extra) == (0, f"{line}\n")
    assert decider.requests[0]["state"] == "42"


def test_output_outside_the_code_page_is_spelt_out(command, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), encoding="cp1252"))
    assert command("ask", "Which?", "--state", "x", "--option", "é→", "--option", "b") == (0, "")
    assert written.getvalue().startswith(b"answer: \xe9\\u2192 ")


def test_ask_reads_json_state_from_standard_input(command, decider, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"a": 1}')))
    code, text = command("ask", "--questions", "q.json", "--state-file", "-", "--json")
    assert (code, json.loads(text)["answers"]["urgent"]["noul"]) == (0, 0.9)
    assert decider.requests == [{"state": {"a": 1}, "questions": ALL}]


@pytest.mark.parametrize(("most", "code"), [(0.9, 0), (0.5, 1)])
def test_a_policy_sets_the_exit_code(command, tmp_path, most, code):
    (tmp_path / "p.json").write_text(json.dumps({"rules": [{"question": "urgent", "pass": {"noul": {"max": most}}}]}))
    arguments = "ask", "--questions", "q.json", "--state", "s", "--policy", "p.json"
    found, text = command(*arguments)
    assert (found, f"needs at most {most}" in text) == (code, True)
    assert json.loads(command(*arguments, "--json")[1])["policy"]["passed"] is (code == 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "Is it?"], "Give the state once"),
        (["ask", "Is it?", "--state", " "], "The state is empty"),
        (["ask", "Is it?", "--state-file", "cut.json"], "cut.json: It is not JSON"),
        (["ask", "--state", "s"], "Give one question"),
        (["ask", "Which?", "--state", "s", "--option", "a,b"], "two or more times"),
        (["ask", "Which?", "--state", "s", "--option", "a", "--option", "b", "--option", "a=A"], "its own name"),
        (["ask", "Is it?", "--state", "s", "--decider", "chat:nobody:x"], "Cannot set up"),
        (["ask", "How?", "--state", "s", "--level", "Low"], "at least 2"),
        (["ask", "Is it?", "--state", "s", "--decider", "jev"], "No decider is called"),
        (["ask", "--questions", "q.json", "--state", "s", "--policy", "q.json"], "unknown key"),
        (["lint", "missing.json"], "missing.json"),
        (["lint", "q.json", "--ignore", "Q99"], "no code"),
    ],
)
def test_a_mistake_is_one_line_and_asks_nothing(command, decider, arguments, cause):
    code, text = command(*arguments)
    assert (code, text.count("\n"), decider.requests) == (2, 1, [])
    assert cause in text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("wrap", [lambda found: found, lambda found: {"state": "s", "questions": found}])
def test_lint_gives_the_code_and_the_fix(command, tmp_path, encoding, wrap):
    questions = {"n": {"type": "noul", "instructions": "How many cafés?"}}
    (tmp_path / "bad.json").write_text(json.dumps(wrap(questions), ensure_ascii=False), encoding)
    code, text = command("lint", "q.json", "bad.json")
    assert (code, text.startswith("bad.json: n: Q002"), "in code" in text) == (1, True, True)
    assert json.loads(command("lint", "bad.json", "--json")[1])[0]["code"] == "Q002"
    assert command("lint", "bad.json", "--ignore", "q001,q002") == (0, "No problems found.\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{", "line 1"),
        (b'{"a": 1, "a": 2}', "twice"),
        (b"\xe9", "UTF-8"),
        (b" " * (question_files.MAX_BYTES + 1), "4 MiB"),
    ],
    ids=["cut off", "repeated id", "encoding", "size"],
)
def test_a_bad_file_is_named(command, tmp_path, data, cause):
    (tmp_path / "bad.json").write_bytes(data)
    code, text = command("lint", "bad.json")
    assert (code, "bad.json" in text, cause in text) == (2, True, True)


def test_serve_says_when_the_port_is_taken(command):
    with serving(Static()) as other:
        code, text = command("serve", "fixed", "--port", str(other.server_port))
    assert (code, "--port" in text) == (2, True)


def test_serve_runs_until_it_is_interrupted(decider):
    program = "import signal; signal.signal(2, signal.default_int_handler); import decision_guards.cli as c; c.main()"
    with serving(decider) as behind:
        arguments = [sys.executable, "-c", program, "serve", behind.url, "--port", "0", "--cache", "60"]
        with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
            try:
                client = SystemOne(base_url=re.search(r"http://127.0.0.1:\d+", process.stderr.readline())[0])
                assert [call_sync(client).nouls["urgent"].noul for _ in range(2)] == [0.9, 0.9]
            finally:
                process.send_signal(signal.SIGINT)
    assert (process.returncode, len(decider.requests)) == (0, 1)
