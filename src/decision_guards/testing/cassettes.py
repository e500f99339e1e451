"""Recording a run's HTTP exchanges once, and replaying them with no key and no network."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from decision_guards.testing.keys import stand_in_keys

if TYPE_CHECKING:
    from decision_guards.testing.tape import Tape

MODES = ("none", "once", "new_episodes", "all", "rewrite")

# Traces, and downloads of models and tokenizers, are no part of a run, and come or not as the machine has it.
_NEVER_RECORDED = ("*.smith.langchain.com", "huggingface.co", "*.hf.co", "openaipublic.blob.core.windows.net")


def cassette(
    path: str | os.PathLike[str],
    record_mode: str | None = None,
    *,
    secrets: Iterable[str] = (),
    volatile: Iterable[str | re.Pattern[str]] = (),
    ignore_hosts: Iterable[str] = (),
) -> AbstractContextManager["Tape"]:
    """Replay the HTTP requests of a ``with`` block from a file, or record them there if the block ends well.

    Args:
        record_mode: ``"none"``, ``"once"``, ``"new_episodes"``, ``"all"`` or ``"rewrite"``, as in pytest-recording.
            By default ``"once"``, or ``"none"`` if the variable ``CI`` is set.
        secrets: Credentials to scrub, besides those that the masker finds.
        volatile: Regular expressions for text that may differ between runs, such as today's date in a prompt.
        ignore_hosts: Hosts, or globs, whose requests really go out and are not recorded.
    """
    mode = ("none" if os.environ.get("CI") else "once") if record_mode is None else record_mode
    cure = 'To record it again, run with the real keys and cassette(..., record_mode="rewrite").'
    return playing(load(path, mode, cure, secrets=secrets, volatile=volatile, ignore_hosts=ignore_hosts))


def load(
    path: str | os.PathLike[str], mode: str, cure: str, *, secrets: Any = (), volatile: Any = (), ignore_hosts: Any = ()
) -> "Tape":
    """``cure`` ends the message of a miss."""
    if find_spec("vcr") is None:
        raise ImportError("Cassettes need vcrpy. Install the 'testing' extra of decision-guards.")
    from decision_guards.testing.scrubbing import Scrubber
    from decision_guards.testing.tape import Tape

    if mode not in MODES:
        raise ValueError(f"record_mode is one of {', '.join(MODES)}, not {mode!r}.")
    if Path(path).is_dir():
        raise ValueError(f"{path} is a folder. A cassette is a file, such as {Path(path, 'run.yaml')}.")
    secrets = _listed(secrets)
    if not all(isinstance(secret, str) and len(secret) >= 4 for secret in secrets):
        raise ValueError("secrets= holds strings of 4 characters or more. Is a variable unset?")
    try:
        patterns = [re.compile(pattern) for pattern in _listed(volatile)]
    except re.error as error:
        raise ValueError(f"volatile= holds regular expressions, and {error.pattern!r} is not one: {error}.") from None
    hosts = [*_NEVER_RECORDED, *_listed(ignore_hosts)]
    return Tape(Path(path), mode, Scrubber(secrets), patterns, hosts, cure)


@contextmanager
def playing(tape: "Tape", *, save: bool = True) -> Iterator["Tape"]:
    """Send HTTP requests through the tape for the length of a ``with`` block."""
    from decision_guards.testing.waits import no_retry_waits

    with ExitStack() as stack:
        stack.enter_context(tape.patched())
        if tape.write_protected:
            stack.enter_context(stand_in_keys())
            stack.enter_context(no_retry_waits())
        yield tape
    if save:
        tape.save()


def _listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str | re.Pattern) else list(items)
