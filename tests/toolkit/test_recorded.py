"""How the real local model reads the toolkit's questions, replayed from cassettes/toolkit/."""

from pathlib import Path

import pytest

from cassettes.scenarios import Servers, path_of
from cassettes.toolkit_scenarios import SCENARIOS
from decision_guards.deciders.local import DEFAULT_MODEL
from decision_guards.testing import cassette


@pytest.mark.block_network
@pytest.mark.parametrize("name", SCENARIOS)
def test_a_recording_replays(name):
    """If a question's wording has changed, record again: python -m cassettes.record --stale"""
    with cassette(path_of(name), "none") as tape:
        SCENARIOS[name](Servers())
    text = path_of(name).read_text(encoding="utf-8")
    assert tape.all_played
    assert DEFAULT_MODEL in text.partition("interactions:")[0]
    assert f"{Path.home()}/" not in text
