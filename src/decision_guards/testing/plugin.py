"""The ``cassette`` marker. Every pytest run loads this, so it imports little and leaves unmarked tests alone."""

import hashlib
import shlex
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pytest

from decision_guards.testing.cassettes import load, playing
from decision_guards.testing.keys import stand_in_keys

_PASSED = pytest.StashKey[bool]()
_OPTIONS = ("record_mode", "secrets", "volatile", "ignore_hosts")
_LONGEST_NAME = 200


def pytest_configure(config: pytest.Config) -> None:
    """Register the marker."""
    config.addinivalue_line(
        "markers",
        f"cassette(path, {', '.join(_OPTIONS)}): replay the test's HTTP requests, or record them with --record-mode.",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    """Run a marked test, with its fixtures, inside its cassette."""
    if not item.get_closest_marker("cassette") or item.config.getoption("--disable-recording", False):
        return (yield)
    mode = _options(item)["record_mode"]
    if mode != "none" and (item.config.getoption("--block-network", False) or item.get_closest_marker("block_network")):
        # pytest-recording lifts its block while it records, but only for a marker of its own.
        item.add_marker(pytest.mark.block_network(allowed_hosts=[".*"]), append=False)
    # Here, because a fixture of wider scope may build a client before the cassette is opened.
    with stand_in_keys() if mode == "none" else nullcontext():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Note whether the test passed, since only then is its recording saved."""
    report = yield
    if report.when == "call":
        item.stash[_PASSED] = report.passed
    return report


@pytest.fixture(autouse=True)
def decision_guards_cassette(request: pytest.FixtureRequest) -> Iterator[Any]:
    """The open cassette of a test that is marked ``cassette``, and otherwise None."""
    marker = request.node.get_closest_marker("cassette")
    if marker is None or request.config.getoption("--disable-recording", False):
        yield None
        return
    options = _options(request.node)
    if not hasattr(request.config.option, "record_mode"):
        pytest.fail("This marker needs pytest-recording. Install the 'testing' extra of decision-guards.", False)
    if len(marker.args) > 1 or options.keys() - _OPTIONS:
        pytest.fail(f"The cassette marker takes a path, and the options {', '.join(_OPTIONS)}.", False)
    if request.node.get_closest_marker("vcr"):
        pytest.fail("The cassette marker takes the place of the vcr marker. Use one of them.", False)
    path = Path(request.getfixturevalue("vcr_cassette_dir"), *marker.args or [_file_name(request)])
    cure = f"To record it, run with the real keys: pytest {shlex.quote(request.node.nodeid)} --record-mode=rewrite"
    with playing(load(path, options.pop("record_mode"), cure, **options), save=False) as tape:
        yield tape
    if request.node.stash.get(_PASSED, False):
        tape.save()


def _options(item: pytest.Item) -> dict[str, Any]:
    options = {"record_mode": item.config.getoption("--record-mode", None) or "none"}
    for marker in reversed(list(item.iter_markers("cassette"))):
        options |= marker.kwargs
    return options


def _file_name(request: pytest.FixtureRequest) -> str:
    name: str = request.getfixturevalue("default_cassette_name").removesuffix(".yaml")
    if len(name.encode()) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME // 4]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return f"{name}.yaml"
