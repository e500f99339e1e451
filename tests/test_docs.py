"""The examples in the README and the docs run, and their links lead somewhere.

A Python block runs unless it is marked `no-run`. A block of commands runs if it is marked `run`, and a block that is
marked `file: NAME` is saved under that name.
"""

import re
import runpy
import shlex
import subprocess
import sys
import types
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = "from decision_guards.cli import main; main()"
BLOCK = re.compile(r"(?:<!-- (no-run|run|file: \S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "example", module := types.ModuleType("example"))
    text = page.read_text("utf-8")
    for block in BLOCK.finditer(text):
        mark, language, body = block.groups("")
        if language == "python":
            code = compile("\n" * text.count("\n", 0, block.start(3)) + body, str(page), "exec")
            if mark != "no-run":
                exec(code, vars(module))
        elif mark == "run":
            for _, *arguments in map(shlex.split, body.splitlines()):
                subprocess.run([sys.executable, "-c", COMMAND, *arguments], check=True)
        elif mark.startswith("file: "):
            Path(mark.removeprefix("file: ")).write_text(body, encoding="utf-8")


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_api_page_is_up_to_date():
    script = runpy.run_path(str(ROOT / "docs" / "make_api.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "Run: python docs/make_api.py"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
