"""Record the cassettes again: ``python -m cassettes.record``, in the root of the checkout. See README.md here."""

import argparse
import shutil
import sys
import traceback
from contextlib import nullcontext
from pathlib import Path

from cassettes import scenarios, toolkit_scenarios
from cassettes.scenarios import Servers, path_of
from cassettes.servers import chat_server, decision_server
from decision_guards.cli import demo_recorded
from decision_guards.testing import CassetteMiss, cassette, storage

SCENARIOS = scenarios.SCENARIOS | toolkit_scenarios.SCENARIOS


def replays(name):
    try:
        with cassette(path_of(name), "none") as tape:
            SCENARIOS[name](Servers())
    except (CassetteMiss, Exception):
        return False
    return tape.all_played


def record(name, servers):
    """A run that fails its scenario's assertions leaves the old cassette in place."""
    try:
        with cassette(path_of(name), "rewrite"):
            result = SCENARIOS[name](servers)
    except Exception:
        traceback.print_exc()
        return False
    if name == demo_recorded.CASSETTE:
        demo_recorded.RecordedRun(storage.models(storage.read(path_of(name))), result["messages"]).save()
    return replays(name)


def main():
    parser = argparse.ArgumentParser(description="Record the cassettes with two real models on loopback.")
    parser.add_argument("names", nargs="*", help=f"by default, all of: {', '.join(SCENARIOS)}")
    parser.add_argument("--stale", action="store_true", help="only those that no longer replay")
    parser.add_argument("--llama-server", default="llama-server", help="llama.cpp's server, if it is not on PATH")
    kept = Path.home() / ".cache/decision-guards/granite-4.0-350m-Q8_0.gguf"
    parser.add_argument("--gguf", type=Path, default=kept, help="the chat model's file, which is made if it is missing")
    options = parser.parse_args()
    if unknown := set(options.names) - SCENARIOS.keys():
        parser.error(f"there is no scenario called {', '.join(sorted(unknown))}")
    names = [name for name in options.names or SCENARIOS if not (options.stale and replays(name))]
    if not names:
        return print("Every cassette replays.")
    needs_chat = any(name in scenarios.SCENARIOS for name in names)
    if needs_chat and not shutil.which(options.llama_server):
        parser.error("llama-server was not found. Install llama.cpp, or give its path with --llama-server")
    failed = []
    chatting = chat_server(options.llama_server, options.gguf) if needs_chat else nullcontext()
    with chatting as chat, decision_server() as decisions:
        for name in names:
            print(f"Recording {name}", flush=True)
            failed += [] if record(name, Servers(chat, decisions)) else [name]
    return (
        f"Failed: {', '.join(failed)}. Adjust the prompt in scenarios.py until the model does it." if failed else None
    )


if __name__ == "__main__":
    sys.exit(main())
