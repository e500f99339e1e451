"""The spans that Langfuse's own LangChain handler sends to a server on loopback."""

import gzip

from google.protobuf.json_format import MessageToJson
from langchain.agents import create_agent
from langfuse import Langfuse
from langfuse.langchain import CallbackHandler
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from decision_guards.formats.sources import read_sources
from decision_guards.testing import ScriptedModel
from tests.graph.world import DELETE, LOOK, World
from tests.testing.provider import serving


def test_a_traced_run_is_read_once_and_whole(tmp_path):
    bodies = []
    with serving(lambda path, body: bodies.append(body) or b"") as url:
        langfuse = Langfuse(public_key="a", secret_key="b", base_url=url)
        agent = create_agent(ScriptedModel([LOOK, DELETE, "Sunny."]), World().tools)
        agent.invoke({"messages": "Weather?"}, {"callbacks": [CallbackHandler()]})
        langfuse.shutdown()
    lines = (MessageToJson(ExportTraceServiceRequest.FromString(gzip.decompress(body)), indent=None) for body in bodies)
    (log := tmp_path / "spans.jsonl").write_text("\n".join(lines))
    [run] = read_sources([str(log)])
    assert [message.type for message in run.messages] == ["human", "ai", "tool", "ai", "tool", "ai"]
    assert run.messages[3].tool_calls[0]["args"] == DELETE["args"]
