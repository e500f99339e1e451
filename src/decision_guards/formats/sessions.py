"""The session files of Claude Code and Codex, which have a line for each event."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from decision_guards.formats.dialects import first, is_item
from decision_guards.formats.spans import ModelSpan, TraceSpan

# What the app writes in the user's turn: its instructions, or a note in a tag of its own. A command is the user's.
_BY_THE_APP = re.compile(r"\s*(?:# AGENTS\.md instructions|<(?!command-)(\w+[-_][\w-]+)>.*</\1>\s*$)", re.S)


class Session:
    """Collects the messages of one file. Each sub-agent has a conversation of its own."""

    def __init__(self) -> None:
        self.has_begun = self.has_unread_calls = False
        self._id: Any = None
        self._context: dict[str, Any] = {}
        self._agents: defaultdict[Any, list[dict[str, Any]]] = defaultdict(list)
        self._replies: dict[Any, dict[str, Any]] = {}
        self._seen: set[str] = set()

    def take(self, line: Any) -> bool:
        """Whether the line is part of a session."""
        match line:
            case {"type": "session_meta", "payload": dict(about)}:
                self._note(about.get("id"), about)
                if system := first(about.get("base_instructions"), "text") or about.get("instructions"):
                    self._agents[None].append({"role": "system", "content": system})
            case {"type": "response_item", "payload": dict(item)}:
                if "role" in item or is_item(item):
                    self._add(None, {**item, "timestamp": line.get("timestamp")})
                else:
                    self.has_unread_calls |= bool(re.search("call|tool", str(item.get("type"))))
            case {"type": "user" | "assistant", "message": {"role": _} as message}:
                self._note(first(line, "sessionId", "session_id"), line)
                self._claude(line, message)
            case {"type": "progress", "data": {"agentId": agent, "message": {"message": {"role": _}} as inner}}:
                self._claude({**inner, "isSidechain": True, "agentId": agent}, inner["message"])
            case {"type": str()} if "messages" not in line:
                return self.has_begun or ("sessionId" in line and "uuid" in line)
            case _:
                return False
        self.has_begun = True
        return True

    def spans(self) -> Iterator[TraceSpan]:
        return (TraceSpan(str(self._id), ModelSpan(one), context=self._context) for one in self._agents.values())

    def _note(self, session: Any, fields: dict[str, Any]) -> None:
        self._id = self._id or session
        self._context = self._context or {name: fields[name] for name in ("cwd", "gitBranch") if name in fields}

    def _claude(self, line: dict[str, Any], message: dict[str, Any]) -> None:
        """One reply is logged a block a line, and a resumed session repeats lines."""
        if (line_id := str(line.get("uuid") or "")) in self._seen or message.get("model") == "<synthetic>":
            return
        self._seen |= {line_id} - {""}
        agent = line.get("parent_tool_use_id") or (line.get("isSidechain") and line.get("agentId", "sub")) or None
        content = message.get("content") or []
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        role = "system" if line.get("isMeta") or line.get("isCompactSummary") else message["role"]
        role = "user" if any(first(block, "type") == "tool_result" for block in blocks) else role
        logged = {"role": role, "content": list(blocks), "timestamp": line.get("timestamp")}
        if role == "assistant" and (earlier := self._same_reply(agent, message.get("id"))):
            earlier["content"] += [block for block in blocks if block not in earlier["content"]]
        else:
            self._add(agent, logged)
            if role == "assistant":
                self._replies[agent, message.get("id")] = logged

    def _same_reply(self, agent: Any, reply_id: Any) -> dict[str, Any] | None:
        """Results may come between the blocks of a reply. Only a real id shows that, and scrubbers replace ids."""
        latest = self._replies.get((agent, reply_id))
        return latest if latest and (latest is self._agents[agent][-1] or "_" in str(reply_id)) else None

    def _add(self, agent: Any, message: dict[str, Any]) -> None:
        if message.get("role") == "user" and isinstance(blocks := message.get("content"), list):
            own = [block for block in blocks if not _BY_THE_APP.match(str(first(block, "text") or ""))]
            message.update({"content": own} if own else {"role": "system"})
        self._agents[agent].append(message)
