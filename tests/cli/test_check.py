import io
import json

import pytest

from decision_guards.cli import main


def check(*arguments):
    with pytest.raises(SystemExit) as done:
        main(["check", *arguments])
    return done.value.code


@pytest.mark.parametrize(
    ("arguments", "action", "status"),
    [
        (["ls"], "allow", 0),
        (["rm -rf data"], "review", 3),
        (["rm -rf data", "--request", "Delete the data folder"], "allow", 0),
        (["rm -rf /"], "block", 4),
    ],
)
def test_the_status_tells_the_action(capsys, arguments, action, status):
    assert check(*arguments) == status
    assert capsys.readouterr().out.startswith(action)
    assert check(*arguments, "--json") == status
    record = json.loads(capsys.readouterr().out)
    assert (record["action"], record["judge"], bool(record["flagged"])) == (action, "evidence", bool(status))


def test_a_script_on_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("cd /srv\nrm -r '[red]a\x1b[2J'\n"))
    assert check("-") == 3
    shown = capsys.readouterr().out
    assert "/srv/[red]a" in shown
    assert "\x1b" not in shown


def test_an_empty_command_is_an_error(capsys):
    assert check(" ") == 2
    assert "empty" in capsys.readouterr().err
