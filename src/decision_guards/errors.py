"""Errors that several layers raise or catch."""


class DeciderError(Exception):
    """A decider gave no usable answer. The message names the cause, and holds no key and no state."""


class CassetteMiss(BaseException):
    """A request is not on the cassette.

    It is not an ``Exception``, so that no client's retry, tool error handler or outage fallback can swallow it.
    """
