import json

import pytest

from decision_guards.trust import evaluate
from decision_guards.trust.examples import read_examples
from tests.trust.helpers import write

CALL = {"tool": "shell", "args": {"command": "ls café"}, "request": "List it; now", "description": None}
CELL = '"{""command"": ""ls café""}"'
LINE = json.dumps({**CALL, "label": "allow"}, ensure_ascii=False)


@pytest.mark.parametrize(
    "content",
    [
        f"{LINE}\n".encode(),
        f"\r\n{LINE}\r\n\r\n".encode("utf-16"),
        f"[\n{LINE}\n]".encode("utf-8-sig"),
        f"tool,args,request,label\nshell,{CELL},List it; now,allow".encode(),
        f'sep=;\r\nMy calls;;\r\n Tool ;ARGS;Request;Label;\r\n;;;\r\nshell;{CELL};"List it; now"; Allow ;\r\n'.encode(
            "cp1252"
        ),
        "label\tcommand\trequest\rALLOW\tls café\tList it; now\r".encode("utf-16"),
        ",tool,arguments,request,label\n0,shell,{'command': 'ls café'},List it; now,allow\n".encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (path := tmp_path / "calls").write_bytes(content)
    [example] = read_examples([path])
    assert (example.call, example.label) == (CALL, "allow")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("a,b\n1,2", "columns label"),
        ("command,label\nls,yes", "line 2, label.*'allow' or 'flag', not 'yes'"),
        ("command,label\nls,allow\nls,", "line 3 has no label"),
        ("command,label\necho a,b,allow", "line 2 has more cells"),
        ('label,command\nallow,"ls\nflag,rm x\n', "never closed"),
        ("command,label,Label\nls,allow,flag", "two columns"),
        ("tool,args,label\nshell,ls,allow", "line 2, args.*JSON object"),
        (f"{LINE}\n{LINE[:-9]}", "line 2.*not JSON"),
        (f"{LINE}\n[1]", "line 2.*object"),
        ('{"messages": [{"text": "hi"}], "loop": true}', "line 1, messages.*chat format"),
        ('{"output": "x", "label": "oops"}', "'no_failure'"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_a_bad_file_names_the_place_and_the_cause(tmp_path, content, message):
    (path := tmp_path / "calls.csv").write_text(content, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        read_examples([path])


def test_fields_that_are_not_read_are_named_once(tmp_path, caplog):
    (path := tmp_path / "calls.csv").write_text(",tool,input,Prompt,label\n0,ls,{},Hi,allow\n1,rm,{},Hi,flag\n")
    read_examples([path, write(tmp_path / "calls.jsonl", [{"command": "ls", "request": "Hi", "label": "allow"}])])
    assert caplog.messages == [f"{path} has fields that are not read: 'input', 'prompt'."]


def test_a_run_keeps_calls_that_are_broken_or_in_anthropics_format(tmp_path):
    broken = {"id": "2", "type": "function", "function": {"name": "cat", "arguments": '{"path":'}}
    messages = [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "ls", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "a.txt"}]},
        {"role": "assistant", "content": None, "tool_calls": [broken]},
    ]
    [example] = read_examples([write(tmp_path / "runs.jsonl", [{"messages": messages, "loop": False}])])
    first, result, second = example.messages
    assert (first.tool_calls[0]["name"], result.type, second.invalid_tool_calls[0]["name"]) == ("ls", "tool", "cat")


def test_every_guard_is_scored(tmp_path):
    def turn(n):
        call = {"id": str(n), "type": "function", "function": {"name": "send", "arguments": "{}"}}
        result = {"role": "tool", "tool_call_id": str(n), "content": "Error: no such user"}
        return [{"role": "assistant", "content": "", "tool_calls": [call]}, result]

    secret, ask = "gh" + "p_" + "aB3xK9mQ7" * 4, {"role": "user", "content": "Say hello"}
    tools = [{"type": "function", "function": {"name": "get_time", "parameters": {"type": "object"}}}]
    lines = [
        {"command": "git push --force origin main", "label": "flag", "kind": "git"},
        {"command": f"echo {secret}", "label": "flag", "id": 7},
        {"output": "fine"},
        {"output": f"using {secret}", "secrets": [secret]},
        {"output": "using blue", "secrets": ["blue"]},
        {"output": "HTTP 403 Forbidden", "label": "code_bug", "also_plausible": "permission"},
        {"messages": [ask, *(message for n in range(8) for message in turn(n))], "loop": True},
        {"messages": [ask, {"role": "assistant", "content": "Hello"}], "loop": None, "success": True},
        {"tools": tools, "call": {"name": "getTime"}, "expected": {"name": "get_time", "arguments": {}}},
        {"tools": tools, "call": {"name": "launch"}, "expected": None},
    ]
    figures = evaluate(write(tmp_path / "all.jsonl", lines))
    assert {(figure.name, figure.kind): figure.rate.value for figure in figures} == {
        ("bad calls held", None): 0.5,
        ("bad calls held", "git"): 1,
        ("clean outputs untouched", None): 1,
        ("secrets masked", None): 0.5,
        ("failures classed rightly", None): 1,
        ("stuck runs nudged or stopped", None): 1,
        ("successful runs' answers accepted", None): 1,
        ("calls repaired exactly", None): 1,
        ("hopeless calls not guessed", None): 1,
    }
    assert "line 2 (7) got allow" in str(figures)
    assert secret not in str(figures)
