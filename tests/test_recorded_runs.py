"""The real recordings in cassettes/, replayed with the network blocked."""

from pathlib import Path

import pytest

from cassettes.scenarios import SCENARIOS, Servers, path_of
from cassettes.servers import CHAT_MODEL
from decision_guards import verdicts
from decision_guards.cli import main
from decision_guards.cli.demo_recorded import CASSETTE, RecordedRun
from decision_guards.testing import assert_no_secret, cassette, storage

pytestmark = pytest.mark.block_network


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_recording_replays(name):
    """If the guards' wording has changed, record again: python -m cassettes.record --stale"""
    with cassette(path_of(name), "none") as tape:
        SCENARIOS[name](Servers())
    assert tape.all_played


@pytest.mark.parametrize("path", sorted(path_of("clean").parent.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_recording_names_its_models_and_holds_nothing_private(path):
    text = path.read_text(encoding="utf-8")
    assert path.stem in SCENARIOS
    assert f"- {CHAT_MODEL}" in text.partition("interactions:")[0]
    assert f"{Path.home()}/" not in text
    assert_no_secret(text)


def test_the_demo_ships_the_run_that_is_on_its_cassette():
    def story(messages):
        said = [(message.text, getattr(message, "tool_calls", None)) for message in messages]
        return said, [(verdict.action, verdict.answers) for verdict in verdicts(messages)]

    with cassette(path_of(CASSETTE), "none"):
        replayed = SCENARIOS[CASSETTE](Servers())["messages"]
    shipped = RecordedRun.load()
    assert story(shipped.messages) == story(replayed)
    assert shipped.models == storage.models(storage.read(path_of(CASSETTE)))


def test_the_demo_shows_it(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["demo", "--recorded"])
    shown = capsys.readouterr().out
    assert [part for part in (CHAT_MODEL, "→ send_email", "◆ review", "P(yes)") if part not in shown] == []
