"""Several processes, killed processes, and ledgers that are down."""

import asyncio
import os
import socket
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from decision_guards.ledger import Ledger, LedgerError, writer
from decision_guards.verdict import GateVerdict

PRELUDE = """
import itertools, multiprocessing, sys
from decision_guards.ledger import Ledger
from decision_guards.verdict import GateVerdict
ledger = Ledger(sys.argv[1])
def record(id): ledger.record(GateVerdict(id=id, action="allow", args={"text": "x" * 500}))
"""


def start(code, *args):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code, *args], **pipes)


def gate(id):
    return GateVerdict(id=id, action="allow")


def ids(ledger):
    return [entry.verdict.id for entry in ledger.verdicts()]


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_processes_start_a_ledger_together_and_a_follower_misses_nothing(where):
    code = """
for n in range(200):
    record(f"{sys.argv[2]}-{n}")
    record(f"shared-{n}")
    if n % 10 == 0: ledger.flush()
"""
    workers = [start(code, where, name) for name in "abc"]
    ledger, seen = Ledger(where), []
    while True:
        done = all(worker.poll() is not None for worker in workers)
        seen += ledger.verdicts(after=seen[-1].seq if seen else None)
        if done:
            break
    assert [worker.communicate()[1] for worker in workers] == [""] * 3
    expected = [f"{name}-{n}" for name in ("a", "b", "c", "shared") for n in range(200)]
    assert sorted(entry.verdict.id for entry in seen) == sorted(expected)


def test_a_killed_process_leaves_the_ledger_whole(where):
    code = """
for n in itertools.count():
    record(str(n))
    if n % 300 == 299:
        ledger.flush()
        print(n, flush=True)
"""
    with start(code, where) as worker:
        flushed = [int(worker.stdout.readline()) for _ in range(3)][-1]
        worker.kill()
    ledger = Ledger(where)
    ledger.record(gate("after"))
    *before, last = ids(ledger)
    assert len(before) > flushed
    assert (before, last) == ([str(n) for n in range(len(before))], "after")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="No fork here.")
def test_a_forked_worker_writes_its_own_verdicts_before_it_ends(where):
    code = """
record("first"); ledger.flush(); record("parent")
child = multiprocessing.get_context("fork").Process(target=record, args=["child"])
child.start(); child.join(); record("last")
"""
    start(code, where).communicate()
    assert sorted(ids(Ledger(where))) == ["child", "first", "last", "parent"]


def test_a_server_that_is_down_is_logged_without_its_password(closed_port):
    pytest.importorskip("psycopg")
    url = f"postgresql://u:hunter2@127.0.0.1:{closed_port}/db"
    worker = start("record('a'); record('b'); print(ledger.flush())", url)
    out, err = worker.communicate()
    assert (worker.returncode, out) == (0, "False\n")
    assert err.count("Cannot use the ledger") == 1
    assert "2 verdicts were lost" in err
    assert "hunter2" not in err
    with pytest.raises(LedgerError, match="refused"):
        Ledger(url).counts()


def test_verdicts_wait_for_a_ledger_to_come_back_up_to_a_bound(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(writer, "MOST_ITEMS", 2)
    obstacle = tmp_path / "folder"
    obstacle.touch()
    ledger = Ledger(obstacle / "ledger.db")
    for name in "abcd":
        ledger.record(gate(name))
    assert not ledger.flush()
    obstacle.unlink()
    assert ids(ledger) == ["a", "b"]
    assert "is back" in caplog.text
    assert "2 verdicts were lost" in caplog.text


def test_recording_in_an_event_loop_does_not_wait_for_a_locked_ledger(tmp_path):
    ledger = Ledger(tmp_path / "ledger.db")
    ledger.counts()
    other = sqlite3.connect(ledger.name)
    other.execute("BEGIN IMMEDIATE")

    async def agent():
        ledger.record(gate("a"))

    asyncio.run(agent())
    assert not ledger.flush(0.05)
    other.close()
    assert ids(ledger) == ["a"]


def test_a_file_that_is_moved_away_is_started_again(tmp_path):
    ledger = Ledger(tmp_path / "ledger.db")
    ledger.record(gate("a"))
    ledger.flush()
    moved = Path(ledger.name).rename(tmp_path / "old.db")
    ledger.record(gate("b"))
    assert (ids(Ledger(moved)), ids(ledger)) == (["a"], ["b"])


def test_a_dropped_connection_is_made_again(postgres):
    import psycopg

    ledger = Ledger(postgres)
    ledger.record(gate("a"))
    ledger.flush()
    with psycopg.connect(postgres) as own:
        ours = "application_name = current_setting('application_name') AND pid != pg_backend_pid()"
        assert own.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {ours}").fetchall()
    ledger.record(gate("b"))
    assert ids(ledger) == ["a", "b"]
