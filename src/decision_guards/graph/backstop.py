"""What is in force beneath a guarded node: whose sub-agent this is, and the backstop.

LangChain hands the current scope every tool start as a callback, however deep in the user's code. A call that no guard
has cleared is put to the gate there. A callback cannot change a result, so the backstop gates but does not mask.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Self
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolCall
from langchain_core.tools import ToolException
from langchain_core.tracers.context import register_configure_hook
from langgraph.prebuilt.tool_node import ToolInvocationError

from decision_guards.formats.tools import ToolSpec, spec_of
from decision_guards.pipeline.admission import judge
from decision_guards.pipeline.calls import Case, Notes
from decision_guards.pipeline.review import ask_function
from decision_guards.pipeline.turn_context import Context
from decision_guards.run.stamps import HELD, NOT_RUN, REJECTED, call_key
from decision_guards.steps import run

current: ContextVar["Scope | None"] = ContextVar("decision_guards_scope", default=None)
register_configure_hook(current, inheritable=False)


class Refused(ToolInvocationError):
    """The backstop stopped a tool. Being of this class, it becomes a message in any ToolNode beneath."""

    def __init__(self, message: str) -> None:
        ToolException.__init__(self, message)
        self.message = message


class Scope(BaseCallbackHandler):
    raise_error = True
    ignore_llm = ignore_chain = ignore_retriever = ignore_retry = ignore_custom_event = True

    def __init__(self, context: Context, cases: Sequence[Case] = (), notes: Notes | None = None) -> None:
        self.context, self.cases, self.notes = context, list(cases), notes or Notes()
        self._cleared: set[UUID] = set()
        self._offered: Any = ()
        gate = context.guards.gate
        self.run_inline = not (gate and (gate.settings.decider or callable(context.guards.on_review)))

    def __enter__(self) -> Self:
        self._token = current.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        current.reset(self._token)

    def offered(self) -> Mapping[str, ToolSpec]:
        """The tools that the model was last shown in this scope."""
        specs = {}
        for tool in self._offered:
            with suppress(TypeError):
                spec = spec_of(tool)
                specs[spec.name] = spec
        return specs

    def on_chat_model_start(self, serialized: dict[str, Any], messages: Any, **details: Any) -> None:
        self._offered = (details.get("invocation_params") or {}).get("tools") or ()

    def on_tool_start(
        self,
        serialized: dict[str, Any],
        input_str: str,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        inputs: dict[str, Any] | None = None,
        **details: Any,
    ) -> None:
        name, call_id = serialized["name"], details.get("tool_call_id")
        args = {"input": input_str} if inputs is None else inputs
        part_of_cleared_tool = parent_run_id in self._cleared and call_id is None
        if not part_of_cleared_tool and not any(_clears(case, name, args) for case in self.cases):
            if name not in self.context.tools:
                self.context.tools = {**self.context.tools, name: ToolSpec(name, serialized.get("description") or "")}
            self._gate(Case(ToolCall(name=name, args=args, id=call_id or str(run_id), type="tool_call")))
        self._cleared.add(run_id)

    def _gate(self, case: Case) -> None:
        self.context.journal.consent.calls.update(self.notes.consent)
        self.notes.delegated, call = True, case.call
        run(judge(self.context, [case], [case] if any(known.approves(call) for known in self.cases) else []))
        run(ask_function(self.context, [case]))
        self.notes.take(case.notes)
        if case.edit and not case.refusal:
            case.refusal = f"{NOT_RUN}. {case.edit} Make the changed call."
        if case.refusal is None:
            return
        if case.refusal.startswith((HELD, REJECTED)):
            self.notes.consent[call_key(call["name"], call["args"])] = "held" if case.hold else "rejected"
        raise Refused(case.refusal)


def _clears(case: Case, name: str, args: Mapping[str, Any]) -> bool:
    return case.refusal is None and case.is_for(name, args)
