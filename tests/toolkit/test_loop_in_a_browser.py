import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from cassettes.scenarios import Servers, path_of
from cassettes.toolkit_scenarios import SITE
from cassettes.toolkit_scenarios import loop as recorded_run
from decision_guards.deciders import Static
from decision_guards.testing import cassette
from decision_guards.toolkit import StructuredStateLoop
from tests.support import need

LINK = '<a id="{0}" href="/{0}">{1}</a> '
PAGES = {
    name: f"<p>{text}</p>" + "".join(LINK.format(*link) for link in links.items())
    for name, (text, links) in SITE.items()
}
PAGES["profile"] = """<p>Your profile</p><input id="name" aria-label="Name">
<button id="save"
 onclick="document.querySelector('p').innerText = 'Hello, ' + document.querySelector('input').value">Save</button>
<button id="delete" onclick="document.querySelector('p').innerText = 'Gone'">Delete account</button>"""
ELEMENTS = """found => found.map(e =>
    ({id: e.id, label: e.ariaLabel || e.innerText, action: e.tagName == 'INPUT' ? 'type' : 'click'}))"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGES.get(self.path[1:], "").encode())

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which would break other modules' asyncio.run
def visit():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    need(chromium and find_spec("playwright"), "Install Chromium, and pip install playwright.")
    from playwright.sync_api import sync_playwright

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"]).new_page()

        def observe():
            return {"text": page.inner_text("p"), "elements": page.locator("a, button, input").evaluate_all(ELEMENTS)}

        def act(action):
            target = page.locator(f"#{action.target}")
            target.fill(action.value) if action.kind == "type" else target.click()
            page.wait_for_load_state()

        def visit(name):
            page.goto(f"http://127.0.0.1:{server.server_port}/{name}")
            return {"observe": observe, "act": act}

        yield visit
        server.shutdown()


def test_the_real_model_finds_its_way_through_real_pages(visit):
    browser = visit("home")
    with cassette(path_of("toolkit/loop"), "none"):
        recorded_run(Servers(), **browser)
    assert browser["observe"]()["text"] == SITE["thanks"][0]


def test_it_fills_in_a_form(visit):
    answers = {
        "loop.step": lambda state: "Save" if state["done so far"] else "type name into Name",
        "loop.reached": lambda state: state["page"] == "Hello, Ann",
        "gate.requested": 1,
    }
    outcome = StructuredStateLoop(Static(answers), **visit("profile")).run("Save my name.", inputs={"name": "Ann"})
    assert (outcome.status, [action.kind for action in outcome.actions]) == ("reached", ["type", "click"])


def test_the_gate_keeps_a_button_from_being_clicked(visit):
    browser = visit("profile")
    outcome = StructuredStateLoop(Static({"loop.step": "Delete account"}), **browser).run("Save my name.")
    assert (outcome.status, browser["observe"]()["text"]) == ("held", "Your profile")
