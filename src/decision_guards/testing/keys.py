"""A made-up key, for clients that cannot be built without one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

STAND_IN = "-".join(["sk", "StandInForAScrubbedSecret7Qz4Kx9Wm2R"])
"""It looks like a credential, so that the guards treat it as they treated the real one."""

_SERVICES = (
    "ANTHROPIC AZURE_OPENAI CEREBRAS COHERE DEEPSEEK FIREWORKS GOOGLE GROQ MISTRAL NVIDIA OPENAI OPENROUTER PPLX "
    "TAVILY TOGETHER TYPESAFE XAI"
)
VARIABLES = (*(f"{service}_API_KEY" for service in _SERVICES.split()), "DATABRICKS_TOKEN")


@contextmanager
def stand_in_keys() -> Iterator[None]:
    """Set the usual key variables that are unset, or empty, as a CI's secrets are for a fork."""
    before = {name: os.environ.get(name) for name in VARIABLES if not os.environ.get(name)}
    os.environ.update(dict.fromkeys(before, STAND_IN))
    try:
        yield
    finally:
        for name, value in before.items():
            if os.environ.get(name) == STAND_IN:
                os.environ.pop(name) if value is None else os.environ.update({name: value})
