"""The real run that ``demo --recorded`` shows: the messages, verdicts and all, that one of the cassettes gave."""

import json
from pathlib import Path
from typing import NamedTuple

from langchain_core.messages import BaseMessage, messages_from_dict, messages_to_dict

FILE = Path(__file__).with_suffix(".json")
CASSETTE = "gate_decider"


class RecordedRun(NamedTuple):
    """The messages of the recorded run, and the models that answered in it."""

    models: list[str]
    messages: list[BaseMessage]

    @classmethod
    def load(cls) -> "RecordedRun":
        data = json.loads(FILE.read_text(encoding="utf-8"))
        return cls(data["models"], messages_from_dict(data["messages"]))

    def save(self) -> None:
        data = {"models": self.models, "messages": messages_to_dict(self.messages)}
        FILE.write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")
