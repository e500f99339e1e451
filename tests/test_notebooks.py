"""Every notebook runs from top to bottom, and is saved with its outputs."""

import json
import os
import re
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"

pytestmark = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


@pytest.mark.timeout(600)
def test_a_notebook_runs_with_no_key(path, monkeypatch):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")  # the kernel's python
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, startup_timeout=300, resources={"metadata": {"path": FOLDER}}).execute()
    assert [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"][-1] > 1


def test_a_notebook_is_saved_with_clean_outputs(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    outputs = [output for cell in cells for output in cell.outputs]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert outputs
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert not re.search(
        rf"/(home|root|tmp|Users)/|site-packages|{re.escape(str(FOLDER.parent))}/", json.dumps(outputs)
    )
