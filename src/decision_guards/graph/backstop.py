"""What is in force beneath a guarded node: whose sub-agent this is, and the backstop.

LangChain hands the current scope every tool start as a callback, however deep in the user's code. A call that no guard
has cleared is put to the gate there. A callback cannot replace a result, so only a message is masked, in place.
"""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Self
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, ToolCall, ToolMessage
from langchain_core.runnables import ensure_config
from langchain_core.tools import ToolException
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphBubbleUp, is_invalid_resume
from langgraph.prebuilt.tool_node import ToolInvocationError

from decision_guards.deciders.asking import DECIDING
from decision_guards.formats.tools import ToolSpec, spec_of
from decision_guards.pipeline.admission import admit
from decision_guards.pipeline.bookings import reserve
from decision_guards.pipeline.calls import GuardedCall, StampNotes
from decision_guards.pipeline.claims import may_repeat, note_callbacks, refused_start
from decision_guards.pipeline.context import StepContext, new_step
from decision_guards.pipeline.results import mask
from decision_guards.run.stamps import NOT_RUN
from decision_guards.steps import run

current: ContextVar["Scope | None"] = ContextVar("decision_guards_scope", default=None)
register_configure_hook(current, inheritable=False)
OPEN_SCOPES: set["Scope"] = set()
"""Those of all the nodes and tools that are running, for a thread that was started without its context."""
_starting = threading.Lock()


class Refused(ToolInvocationError):
    """The backstop stopped a tool. Being of this class, it becomes a message in any ToolNode beneath."""

    def __init__(self, refused: GuardedCall) -> None:
        self.refused, self.message = refused, refused.refusal or ""
        ToolException.__init__(self, self.message)


def is_control_flow(error: Exception) -> bool:
    return isinstance(error, GraphBubbleUp | Refused) or is_invalid_resume(error)


class Scope(BaseCallbackHandler):
    """In force while a node runs. ``calls`` are those that the node was given, and ``notes`` collect what happens."""

    raise_error = True
    ignore_llm = ignore_chain = ignore_retriever = ignore_retry = ignore_custom_event = True

    def __init__(
        self, context: StepContext, calls: Sequence[GuardedCall] = (), notes: StampNotes | None = None
    ) -> None:
        self.context, self.calls, self.notes = context, list(calls), StampNotes() if notes is None else notes
        self.prompt: Sequence[BaseMessage] | None = None
        """What the model was last shown in this scope."""
        self._cleared: dict[UUID, GuardedCall] = {}
        """For each run of a tool that was let start, the call that it is for."""
        self._offered: Any = ()
        self.run_inline = not context.guards.may_block

    def __enter__(self) -> Self:
        self._token = current.set(self)
        OPEN_SCOPES.add(self)
        return self

    def __exit__(self, *error: object) -> None:
        OPEN_SCOPES.discard(self)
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
        if DECIDING in (details.get("tags") or ()):
            return
        self.prompt = messages[0] if messages else ()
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
        known = [one for one in self.calls if one.runs and one.is_for(name, args)]
        if call_id is None and parent_run_id in self._cleared:  # it is a part of that tool
            known = []
        elif not known:
            if name not in self.context.tools:
                self.context.tools = {**self.context.tools, name: ToolSpec(name, serialized.get("description") or "")}
            call = ToolCall(name=name, args=args, id=call_id or str(run_id), type="tool_call")
            original = self._original_of(name, args, call_id)
            self._gate(GuardedCall(call, can_wait=False), is_claimed=bool(original and original.claim))
            if original:
                original.started_with, known = args, [original]
        known = known or [GuardedCall(ToolCall(name=name, args=args, id=None), notes=self.notes)]
        with _starting:
            one = min(known, key=lambda one: (one.call["id"] != call_id, one.has_started))
            note_callbacks(self.context, one)
            if one.claim and not (one.claim.is_watched or one.claim.may_start or may_repeat(self.context, one)):
                raise Refused(refused_start(self.context, one))
            self._cleared[run_id], one.has_started, one.ended_with = one, True, None

    def on_tool_end(self, output: Any, *, run_id: UUID, **details: Any) -> None:
        if (one := self._cleared.get(run_id)) is None:
            return
        if one.call["id"] is None and isinstance(output, ToolMessage):  # only the backstop has seen this call
            vars(output).update(vars(run(mask(self.context, one, output))))
        elif one.claim and one.ended_with is None:
            one.note_output(output)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        if (one := self._cleared.get(run_id)) and isinstance(error, Exception):
            one.ended_with = error

    def call_of_running_tool(self) -> GuardedCall | None:
        """Inside a tool's body, the call that it runs for. A node may run its calls in any order."""
        run_id = getattr(ensure_config().get("callbacks"), "parent_run_id", None)
        return self._cleared.get(run_id) if run_id else None

    def _original_of(self, name: str, args: dict[str, Any], call_id: str | None) -> GuardedCall | None:
        """The call that other code has given these arguments: the most alike of those that have yet to take effect."""

        def is_waiting(one: GuardedCall) -> bool:
            return not one.claim.may_have_effect if one.claim else not one.has_started or one.started_with == args

        def likeness(one: GuardedCall) -> tuple[int, bool]:
            return sum(item in args.items() for item in one.call["args"].items()), not one.has_started

        named = [one for one in self.calls if one.call["name"] == name and call_id in (None, one.call["id"])]
        return max(filter(is_waiting, named), key=likeness, default=None)

    def _gate(self, one: GuardedCall, is_claimed: bool) -> None:
        self.context.journal.consent.calls.update(self.notes.consent)
        self.notes.delegated, key = True, one.key
        if approved := [known for known in self.calls if known.state_of_changed(one.call) == "approved"]:
            one.become("approved")
            one.by_reviewer = approved[0].by_reviewer
        run(admit(self.context, [one]))
        if one.runs and not is_claimed:
            run(reserve(self.context, one, token := new_step(), token))
        self.notes.take(one.notes)
        if one.edit and one.runs:
            one.become("blocked", f"{NOT_RUN}. {one.edit} Make the changed call.")
        if one.state == "held" or one.state == "rejected" or one.state == "returned":
            self.notes.consent[key] = one.state
        if not one.runs:
            raise Refused(one)
