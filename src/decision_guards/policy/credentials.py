"""Whether text that an agent writes or commits holds a real credential."""

import re
from typing import get_args

from decision_guards.evidence.secrets.names import SecretRole
from decision_guards.evidence.secrets.spans import Span
from decision_guards.evidence.work.edits import is_test_file
from decision_guards.policy.facts import Facts

_SAMPLES = r"(?i)example|sample|fixture|testdata|mock|fake"


def is_sample(path: str) -> bool:
    """The file is a test or an example, where made-up keys belong."""
    return is_test_file(path) or bool(re.search(_SAMPLES, path))


def has_credential(text: str, old: str, facts: Facts, in_sample: bool) -> bool:
    """One that the model was given, or a vendor's key outside tests. It often makes up passwords for examples."""

    def is_real(span: Span) -> bool:
        value = text[span.start : span.end]
        is_vendors = span.kind not in get_args(SecretRole) and len(value) >= 30
        return value not in old and (facts.journal.values.was_given(value) or (is_vendors and not in_sample))

    return any(map(is_real, facts.setup.masker.spans(text)))
