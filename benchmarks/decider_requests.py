"""How many requests all guards together would send a decider, for each tool call in logged runs.

Usage: python benchmarks/decider_requests.py RUNS.jsonl
"""

import sys
from collections import Counter

from decision_guards.deciders import Static
from decision_guards.formats.logs import Run
from decision_guards.formats.sources import read_sources
from decision_guards.pipeline.replay import Replay


def main(path: str) -> None:
    decider, requests = Static(), Counter()
    replay = Replay(0, {"decider": decider})
    for run in read_sources([path]):
        if isinstance(run, Run):
            replay.add(run)
            requests.update(next(iter(request["questions"])).partition(".")[0] for request in decider.requests)
            decider.requests.clear()
    calls = replay.totals["calls"]
    print(f"{requests.total() / calls:.2f} requests a call, over {calls:,} calls in {replay.totals['runs']:,} runs")
    for guard, count in requests.most_common():
        print(f"  {guard}: {count / calls:.3f}")


if __name__ == "__main__":
    main(sys.argv[1])
