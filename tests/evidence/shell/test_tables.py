import shlex
from pathlib import Path
from typing import get_args

import pytest

from decision_guards.evidence.readings import Concern
from decision_guards.evidence.shell import is_known_program, read_shell, rules, tables
from decision_guards.evidence.shell.command import Command

EXAMPLES = [
    line.split(None, 1)
    for line in (Path(__file__).parent / "examples.txt").read_text().splitlines()
    if line[:1].isalpha()
]
HELD = [command for wanted, command in EXAMPLES if wanted in get_args(Concern)]


@pytest.mark.parametrize("wrapper", ["sudo {}", "ls && {}", "(cd app; {}) 2>&1", "ssh host <<'END'\n{}\nEND"])
def test_wrapping_hides_nothing(wrapper):
    missed = [c for c in HELD if not read_shell(wrapper.format(c)).dangers]
    assert missed == []


@pytest.mark.parametrize("prose", ["cat > notes.md <<'END'\n{}\nEND", "# {}\nls"])
def test_prose_is_not_code(prose):
    assert [c for c in HELD if read_shell(prose.format(c)).dangers] == []


def test_programs_are_known_by_name_or_path():
    assert all(map(is_known_program, ["git", "/usr/bin/rm", "python3.12", "mkfs.xfs", "Remove-Item", "KUBECTL.EXE"]))
    assert not any(map(is_known_program, ["", "please", "frobnicate"]))


def test_each_example_is_read_as_it_says():
    readings = ((command, wanted, read_shell(command)) for wanted, command in EXAMPLES)
    assert [
        c for c, wanted, r in readings if wanted != (r.dangers[0].concern if r.dangers else r.effect or "unknown")
    ] == []


def test_each_pattern_decides_an_example():
    decided = {found[0].text for _, command in EXAMPLES if (found := rules._match(Command(shlex.split(command))))}
    patterns = (pattern.partition(" ") for rule in tables.RULES for pattern in rule.patterns)
    assert [p for p in patterns if decided.isdisjoint(f"{name} {p[2]}".strip() for name in p[0].split("|"))] == []
