import logging

import pytest


@pytest.fixture(autouse=True)
def no_fault_is_swallowed(caplog):
    """The run survives a fault in the gate or the journal, so a test would not notice one by itself."""
    yield
    assert not [record.exc_info for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
