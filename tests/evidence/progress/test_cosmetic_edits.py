import pytest

from decision_guards import LoopDetector
from tests.guards.transcripts import transcript


@pytest.mark.parametrize(
    ("old", "new", "polish"),
    [
        ("padding: 8px 4px;", "padding: 12px;", True),
        (".a { color: red; }", ".a { color: red; border-radius: 4px; }", True),
        ("style={{ marginTop: 4 }}", "style={{ marginTop: 6 }}", True),
        ('class="flex p-2 rounded"', 'class="flex md:px-4 rounded-lg"', True),
        ("Text(a).padding(8)", "Text(a).padding(10)", True),
        ("a=1", "a = 1", True),
        ("padding: 8px; color: red", "padding: 9px; color: blue", False),
        ("width: 8px", "width: 9px", False),
        ("retries = 3", "retries = 4", False),
        ("padding: 8px", "padding: 8px", False),
    ],
)
def test_replacements(old, new, polish):
    def is_nudged(*calls):
        steps = [(name, args, f"Saved part {n}") for n, (name, args) in enumerate(calls)]
        return LoopDetector(polish=True).check(transcript(*steps)).pattern == "polish"

    patch = f"--- a/x.css\n+++ b/x.css\n@@\n-{old}\n+{new}\n"
    assert is_nudged(*[("edit_file", {"path": "x.css", "old_string": old, "new_string": new})] * 3) is polish
    assert is_nudged(*[("edit_file", {"path": "x.css", "edits": [{"oldText": old, "newText": new}]})] * 3) is polish
    assert is_nudged(*[("write_file", {"path": "x.css", "content": text}) for text in (old, new) * 2]) is polish
    assert is_nudged(*[("apply_patch", {"patch": patch})] * 3) is polish
