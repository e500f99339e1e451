"""The backtest's report as one HTML page, with no script and nothing to fetch."""

import json
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from decision_guards.cli.terminal import plain
from decision_guards.pipeline.replay import Replay

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin: 2rem 0 .5rem; font-size: 1.2rem }
details { border-top: 1px solid #8884; padding: .5rem 0 }
summary { cursor: pointer }
small { opacity: .75 }
pre { white-space: pre-wrap; background: #8882; padding: .5rem; margin: .25rem 0 1rem; border-radius: 4px }
"""
_POLICY = {"http-equiv": "Content-Security-Policy", "content": "default-src 'none'; style-src 'unsafe-inline'"}


def page(replay: Replay, report: Mapping[str, Any]) -> str:
    """The report as an HTML document."""
    html = Element("html", lang="en")
    head, body = SubElement(html, "head"), SubElement(html, "body")
    for attributes in ({"charset": "utf-8"}, _POLICY, {"name": "viewport", "content": "width=device-width"}):
        SubElement(head, "meta", attributes)
    _text(head, "title", "Backtest")
    SubElement(head, "style").text = _STYLE
    _text(body, "h1", "What the guards would have done")
    totals = "Runs: {runs:,}. Tool calls: {calls:,}. Runs left untouched: {untouched_runs:,}.".format_map(report)
    _text(body, "p", f"{totals} Parts of the logs skipped: {len(report['skipped']):,}. Credentials are masked.")
    for kind, meaning in replay.interventions.items():
        if times := replay.tallies[kind].times:
            _text(body, "h2", f"{kind[0].title()}: {meaning} ({times:,})")
        causes = [(key[2], tally) for key, tally in replay.causes.items() if key[:2] == kind]
        for cause, tally in sorted(causes, key=lambda pair: -pair[1].times):
            details = SubElement(body, "details")
            _text(details, "summary", f"{cause}: {tally.times:,}, in {tally.runs / report['runs']:.1%} of runs")
            for example in tally.examples:
                _example(details, example)
    if report["rules"]:
        _text(body, "h2", "Your rules")
    for row in report["rules"]:
        counts = "Fitted: {fitted:,}. Lacked a look-up: {sent_back:,}. Could not be checked: {unchecked:,}."
        _text(body, "div", f"{row['number']}. {row['about']}, {row['action'] or 'needs'}. {row['reason'] or ''}")
        _text(body, "small", counts.format_map(row) if row["times"] else "It never fired.")
    if moved := report.get("moved"):
        _text(body, "h2", f"Verdicts that move between the two settings ({moved['count']:,})")
        for move in moved["verdicts"]:
            _example(body, move, f"From {move['from']} to {move['to']}. ")
    return f"<!doctype html>\n{tostring(html, 'unicode', method='html')}\n"


def _example(parent: Element, example: Mapping[str, Any], opening: str = "") -> None:
    _text(parent, "div", opening + " ".join(example["reasons"]))
    _text(parent, "small", example["run"])
    args = "" if example["args"] is None else json.dumps(example["args"], ensure_ascii=False, default=repr)
    _text(parent, "pre", f"{example['tool'] or 'The reply'} {args}")


def _text(parent: Element, tag: str, text: str) -> None:
    SubElement(parent, tag).text = plain(text, limit=2000).plain
