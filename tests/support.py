"""Helpers for all tests."""

import os

import pytest


def need(available, reason):
    """Skip where something that the test needs is missing, except in CI, which must provide it."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
