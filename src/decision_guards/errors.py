"""Errors that several layers raise or catch, and the check of a stored format's version."""


class DeciderError(Exception):
    """A decider gave no usable answer. The message names the cause, and holds no key and no state."""


class CassetteMiss(BaseException):
    """A request is not on the cassette.

    It is not an ``Exception``, so that no client's retry, tool error handler or outage fallback can swallow it.
    """


def check_version(what: str, found: float, known: int) -> None:
    """Refuse stored data that a later release wrote. ``what`` begins the sentence, as in "The snapshot"."""
    if found > known:
        raise ValueError(f"{what} has format {found}, and this release reads up to {known}. Upgrade decision-guards.")
