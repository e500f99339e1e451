import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decision_guards.evidence.schemas.broken_json import Unreadable, read_json

TEXT = st.text("ab \"'\\{}[],:\n#/é", max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.dictionaries(st.text("abc", min_size=1, max_size=3), VALUES, min_size=1, max_size=3)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"x": "a",}', {"x": "a"}),
        ("{'x': True, 'y': None, 'z': 'True'}", {"x": True, "y": None, "z": "True"}),
        ('Here:\n```json\n{"x": 1}\n```', {"x": 1}),
        ('{x: 1 // one\n y: "http://a"}', {"x": 1, "y": "http://a"}),
        ("{\u201cx\u201d: \u201ca\u201d}", {"x": "a"}),
        ('{"x": "a\nb"}', {"x": "a\nb"}),
        ('{"x": 1}}', {"x": 1}),
        ('{"x": 1}{"x": 1}', {"x": 1}),
        ('{"x": "grep "TODO" a.txt"}', {"x": 'grep "TODO" a.txt'}),
        ('{"x": "echo "hi""}', {"x": 'echo "hi"'}),
        (r'{"x": "C:\new\dir"}', {"x": r"C:\new\dir"}),
        (r'{"x": "\bid\d+"}', {"x": r"\bid\d+"}),
        (r'{"x": "\ud83d\ude00",}', {"x": "\U0001f600"}),
    ],
)
def test_punctuation_is_mended(text, value):
    assert read_json(text) == (value, True)


@pytest.mark.parametrize(
    "text",
    [
        '{"command": "rm -rf /',
        '{"path": "a"',
        '{"code": "x = {"a"}',
        '{"x": }',
        '{"x": tru}',
        '{"x": [1, ...]}',
        '{"x": 1 2}',
        '{"x": 1}{"x": 2}',
        '{"x": 1}, "dry_run": true}',
        '{"x": 1, "x": 2,}',
        "ls -l",
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_nothing_is_guessed(text):
    with pytest.raises(Unreadable):
        read_json(text)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(OBJECTS)
def test_mending_keeps_every_value(value):
    assert read_json(repr(value))[0] == value
    assert read_json(json.dumps(value)[:-1] + ",}")[0] == value


@settings(derandomize=True, max_examples=150, deadline=None)
@given(OBJECTS)
def test_cut_off_text_is_never_completed(value):
    text = json.dumps(value)
    for end in range(len(text)):
        with pytest.raises(Unreadable):
            read_json(text[:end])
