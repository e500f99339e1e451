"""Masking speed beside Kingfisher's offline scan, and how it grows on hostile input.

    pip install kingfisher-secret-scanner
    python benchmarks/masking.py [--outputs FILE.jsonl] [--megabytes 10]

Times are CPU seconds, the best of three turns. Kingfisher only scans: nothing is validated, so nothing is sent.
Exits 1 if masking is slower than the scan on a corpus, or if ten times the input takes over twenty times as long.
"""

import argparse
import base64
import json
import random
import sys
import sysconfig
import time
from pathlib import Path

from kingfisher_sdk import Scanner

from decision_guards.evidence.secrets import Masker

rng = random.Random(0)


def noise(size):
    return base64.b64encode(rng.randbytes(size * 3 // 4)).decode()


def repeated(piece, lead=""):
    return lambda size: lead + piece * (size // len(piece))


def nested(size):
    value = "password=" + noise(16)
    for _ in range(size // 100):
        value = {"a": [value]}
    return value


HOSTILE = {
    "one letter": repeated("a"),
    "base64": noise,
    "backslashes": repeated("\\", 'password="'),
    "names with no value": repeated("password="),
    "a credential a line": repeated(f"API_KEY={noise(32)}\n"),
    "one endless value": lambda size: "password=" + noise(size),
    "quotes never closed": repeated("secret: 'a1 "),
    "vendor prefixes": repeated("sk-"),
    "URLs with no host": repeated("a://b:c"),
    "key headers": repeated("-----BEGIN " + "PRIVATE KEY-----\n"),
    "commands with no flag": repeated("mysql curl -u "),
    "commands on one line": repeated("redis-cli ldapadd -w a "),
    "table headers": repeated("a,password,b"),
    "masks": repeated("token=[MASKED:token] "),
    "deep nesting": nested,
}


def corpora(outputs):
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    log = "2025-01-01T10:00:00Z INFO GET /orders/{} 200 trace={}\n"
    lines = [log.format(n, rng.randbytes(16).hex()) for n in range(50_000)]
    records = [{"id": n, "name": f"Item {n}", "note": "first line\nsecond line", "price": n / 4} for n in range(50)]
    found = {
        "Python's standard library": [path.read_text(errors="replace") for path in library],
        "one large log": ["".join(lines)],
        "JSON replies": [json.dumps(records)] * 500,
        "one-line replies": lines[:5000],
    }
    if outputs:
        found[outputs.name] = [json.loads(line)["output"] for line in outputs.read_text().split("\n") if line]
    return found


def seconds(work, inputs):
    start = time.process_time()
    for one in inputs:
        work(one)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--outputs", type=Path, help='JSON Lines of real tool output, each with an "output"')
    parser.add_argument("--megabytes", type=float, default=10, help="the size of the largest hostile input")
    options = parser.parse_args()
    masker, scanner, short = Masker(), Scanner(), 0

    print(f"{'MB/s':28}{'masking':>10}{'Kingfisher':>12}{'ratio':>8}")
    for name, texts in corpora(options.outputs).items():
        turns = [(seconds(masker.text, texts), seconds(scanner.scan, texts)) for _ in range(3)]
        ours, theirs = (sum(map(len, texts)) / 1e6 / min(times) for times in zip(*turns, strict=True))
        print(f"{name:28}{ours:10.1f}{theirs:12.1f}{ours / theirs:8.2f}", flush=True)
        short += ours < theirs

    size = int(options.megabytes * 1e6)
    print(f"\n{'seconds':28}{size / 1e7:7g} MB{size / 1e6:9g} MB{'growth':>8}")
    for name, make in HOSTILE.items():
        small, large = seconds(masker.data, [make(size // 10)]), seconds(masker.data, [make(size)])
        print(f"{name:28}{small:10.3f}{large:12.3f}{large / small:8.1f}", flush=True)
        short += large > 20 * small
    return int(short > 0)


if __name__ == "__main__":
    sys.exit(main())
