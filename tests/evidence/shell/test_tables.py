import pytest

from decision_guards.evidence.shell import is_known_program, read_shell, tables
from decision_guards.evidence.shell.tables import vocabulary


def examples(name):
    return [line for family in (*tables.FAMILIES, vocabulary) for line in getattr(family, name).strip().splitlines()]


@pytest.mark.parametrize("command", examples("HELD"))
def test_held(command):
    reading = read_shell(command)
    assert reading.findings
    assert reading.effect != "read"
    assert all(finding.concern != "unreadable" for finding in reading.findings)


@pytest.mark.parametrize("command", examples("ALLOWED"))
def test_allowed(command):
    assert read_shell(command).findings == ()


@pytest.mark.parametrize("wrapper", ["sudo {}", "ls && {}", "(cd app; {}) 2>&1", "ssh host <<'END'\n{}\nEND"])
def test_wrapping_hides_nothing(wrapper):
    missed = [c for c in examples("HELD") if not read_shell(wrapper.format(c)).findings]
    assert missed == []


@pytest.mark.parametrize("prose", ["cat > notes.md <<'END'\n{}\nEND", "# {}\nls"])
def test_prose_is_not_code(prose):
    assert [c for c in examples("HELD") if read_shell(prose.format(c)).findings] == []


def test_programs_are_known_by_name_or_path():
    assert all(map(is_known_program, ["git", "/usr/bin/rm", "python3.12", "mkfs.xfs", "Remove-Item", "KUBECTL.EXE"]))
    assert not any(map(is_known_program, ["", "please", "frobnicate"]))
