import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from decision_guards.ledger import Ledger
from tests.support import need


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path / "ledger.db")


@pytest.fixture
def serve(ledger):
    """Starts a console on the ledger, and gives its address."""
    need(find_spec("uvicorn") and find_spec("starlette"), "Install the console extra.")
    from decision_guards.console.server import Console

    running = []

    def serve(ledger=ledger, **options):
        console = Console(ledger, **options)
        thread = threading.Thread(target=console.serve, daemon=True)
        thread.start()
        running.append((console, thread))
        return console.url

    yield serve
    for console, thread in running:
        console.stop()
        thread.join()


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which would break other modules' asyncio.run
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    need(chromium and find_spec("playwright"), "Install Chromium, and pip install playwright.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(serve, browser):
    """Opens a page. The test fails on a script error, a breach of the CSP, or a request to anywhere else."""
    context, faults = browser.new_context(), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda m: m.type == "error" and "Failed to load" not in m.text and faults.append(m.text))
    context.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))

    def visit(view="activity", url=None, **options):
        page = context.new_page()
        page.goto(f"{url or serve(**options)}#{view}")
        page.get_by_text("Live", exact=True).wait_for()
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit
