"""One run, with one call that would be held, as each kind of tracer and store keeps it."""

import json
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest
from deepagents import create_deep_agent
from google.protobuf.json_format import MessageToJson
from langchain.agents import create_agent
from langchain_core.load import dumpd
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from decision_guards.formats.sources import read_sources
from decision_guards.testing import ScriptedModel
from tests.graph.world import DELETE, LOOK, SECRET, World
from tests.ledger.conftest import postgres  # noqa: F401

ONE_RUN = {"runs": 1, "calls": 2, "review": 1, "skipped": []}


@pytest.fixture
def backtest(command):
    def backtest(*sources):
        report = json.loads(command("backtest", *sources, "--json").out)
        acts = {row["action"]: row["times"] for row in report["actions"] if row["times"]}
        return {name: report[name] for name in ("runs", "calls", "skipped")} | acts

    return backtest


def play(build=create_agent, saver=None, thread="1", **config):
    agent = build(ScriptedModel([LOOK, DELETE, "Sunny."]), World().tools, checkpointer=saver)
    return agent.invoke({"messages": "Weather?"}, {"configurable": {"thread_id": thread}, **config})


def saved(*values, name="log.jsonl"):
    Path(name).parent.mkdir(exist_ok=True)
    lines = (value if isinstance(value, str) else json.dumps(value, default=plain) for value in values)
    Path(name).write_text("\n".join(lines))
    return name


def plain(value):
    return dumpd(value) if hasattr(value, "to_json") else str(value)


def langsmith_runs(form="original+chat"):
    """By default, in the form that LangSmith's own tracer asks for."""
    play(callbacks=[tracer := RunCollectorCallbackHandler(_schema_format=form)])
    runs = list(tracer.traced_runs)
    for run in runs:
        runs += run.child_runs
    return [run.model_dump(exclude={"child_runs"}) for run in runs]


def test_langsmith_runs_count_once_however_they_are_split(backtest):
    runs = langsmith_runs()
    assert backtest(saved(*runs)) == backtest(saved({"runs": runs})) == ONE_RUN
    assert backtest(saved(*({**run, "run_type": "llm"} for run in runs if run["run_type"] == "chat_model"))) == ONE_RUN
    saved(*runs[::2], name="logs/a.jsonl"), saved(*runs[1::2], name="logs/b.json")
    assert backtest("logs") == backtest("logs/a.jsonl", "logs/b.json") == ONE_RUN
    assert backtest(saved(*langsmith_runs("original"))) == ONE_RUN


def gen_ai_spans():
    def said(role, **part):
        return {"role": role, "parts": [part]}

    messages = [said("user", type="text", content="Weather?")]
    for id, made in zip("ab", (LOOK, DELETE), strict=True):
        messages.append(said("assistant", type="tool_call", id=id, name=made["name"], arguments=made["args"]))
        messages.append(said("tool", type="tool_call_response", id=id, response="done"))
    messages.append(said("assistant", type="text", content="Sunny."))
    (provider := TracerProvider()).add_span_processor(SimpleSpanProcessor(exporter := InMemorySpanExporter()))
    with (tracer := provider.get_tracer("agent")).start_as_current_span("invoke_agent"):
        for end in (1, 3, 5):
            sides = {"input": messages[:end], "output": messages[end : end + 1]}
            attributes = {f"gen_ai.{side}.messages": json.dumps(value) for side, value in sides.items()}
            tracer.start_span("chat", attributes=attributes).end()
    return exporter.get_finished_spans()


def test_open_telemetry_spans_from_the_console_or_as_otlp(backtest):
    spans = gen_ai_spans()
    assert backtest(saved(*(span.to_json() for span in spans))) == ONE_RUN
    assert backtest(saved(MessageToJson(encode_spans(spans), indent=None))) == ONE_RUN


def test_responses_items(backtest):
    items = [{"role": "user", "content": [{"type": "input_text", "text": "Weather?"}]}, {"type": "reasoning"}]
    for id, made in zip("ab", (LOOK, DELETE), strict=True):
        items += [
            {"type": "function_call", "call_id": id, "name": made["name"], "arguments": json.dumps(made["args"])},
            {"type": "function_call_output", "call_id": id, "output": "done"},
        ]
    items.append({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Sunny."}]})
    assert backtest(saved(items)) == backtest(saved(*items)) == ONE_RUN
    assert backtest(saved({"input": items[:-1], "output": items[-1:]})) == ONE_RUN


def test_a_langfuse_trace(backtest):
    messages = json.loads(json.dumps([message.model_dump() for message in play()["messages"]]))
    steps = [{"type": "GENERATION", "input": messages[:end], "output": messages[end]} for end in (1, 3, 5)]
    assert backtest(saved({"id": "t", "output": {"messages": messages}, "observations": steps})) == ONE_RUN


@pytest.mark.parametrize("build", [create_agent, create_deep_agent])
def test_a_sqlite_checkpointer_is_read_and_not_changed(backtest, build):
    with SqliteSaver.from_conn_string("threads.db") as saver:
        play(build, saver), play(build, saver, "2")
    before = Path("threads.db").read_bytes()
    assert backtest("threads.db") == {"runs": 2, "calls": 4, "review": 2, "skipped": []}
    assert Path("threads.db").read_bytes() == before


def test_a_postgres_checkpointer(backtest, postgres):  # noqa: F811
    with PostgresSaver.from_conn_string(postgres) as saver:
        saver.setup()
        play(saver=saver)
    assert backtest(postgres) == ONE_RUN


def test_an_unknown_form_is_answered_with_the_known_ones(command):
    assert "LangSmith runs" in " ".join(command("backtest", saved({"event": "login"}), status=2).err.split())
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE orders (id)")
    assert "LangGraph checkpointer" in " ".join(command("backtest", "other.db", status=2).err.split())


def test_the_page_keeps_log_text_as_text(command):
    made = {"name": "bash", "arguments": json.dumps({"command": f"rm -r '/srv/<script>' # {SECRET}"})}
    reply = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": made}]}
    command(
        "backtest", saved({"id": "<img>", "messages": [{"role": "user", "content": "Hi"}, reply]}), "--html", "r.html"
    )
    page = Path("r.html").read_text()
    assert "&lt;script&gt;" in page
    assert not any(unwanted in page for unwanted in ("<script", "<img", SECRET))


def test_memory_does_not_grow_with_the_number_of_traces(command):
    def peak(count):
        said = [{"role": "user", "content": "word " * 2000}]
        name = saved(*({"run_type": "llm", "trace_id": str(n), "inputs": {"messages": said}} for n in range(count)))
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_sources([name])) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(50) * 2 > peak(500)
