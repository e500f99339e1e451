"""The console's routes, and the server that listens for them on loopback."""

import mimetypes
import os
import secrets
import socket
from pathlib import Path

from langchain_core.decisions import BaseDecisionModel
from langchain_core.language_models import BaseChatModel

try:
    import uvicorn
    from starlette.applications import Starlette
except ImportError:
    raise ImportError("The console needs a web server: pip install 'decision-guards[console]'") from None
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from decision_guards.console.activity import Activity
from decision_guards.console.changes import changes
from decision_guards.console.events import Events
from decision_guards.console.reviews import Reviews
from decision_guards.console.security import AuthMiddleware
from decision_guards.console.trust import Trust
from decision_guards.console.web import login_name, route
from decision_guards.console.workbench import Workbench
from decision_guards.ledger import Ledger
from decision_guards.pipeline.team_gate import gate_without_decider

_STATIC = Path(__file__).with_name("static")


class Console:
    """Holds its port from the start, so ``url`` can be opened before ``serve`` is called.

    Answers, marks and approvals are stored under the name ``by``, which is the login name unless it is given.
    The workbench and the suggested rules take the team's rules from the file ``settings``.
    """

    def __init__(
        self,
        ledger: Ledger,
        port: int = 0,
        decider: BaseDecisionModel | None = None,
        chat_model: BaseChatModel | None = None,
        by: str | None = None,
        settings: Path | None = None,
    ) -> None:
        gate_without_decider(settings)  # a fault in the file is an error now, not in the page
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise OSError(f"Cannot listen on port {port}: {cause}. Leave --port out for a free one.") from None
        token = secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/?token={token}"

        mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
        page = (_STATIC / "index.html").read_text(encoding="utf-8").replace("{static}", f"/static/{token}")
        by = by or login_name()
        activity, reviews, trust = Activity(ledger, by, settings), Reviews(ledger, by), Trust(ledger, by)
        workbench = Workbench(decider, chat_model, settings)
        routes = [
            Route("/", lambda request: HTMLResponse(page)),
            Mount(f"/static/{token}", StaticFiles(directory=_STATIC)),
            Route("/api/events", Events(ledger, activity, reviews, lambda: self._server.should_exit).respond),
            route("GET", "ledger", lambda query: {"name": ledger.name}),
            route("GET", "newest", lambda query: ledger.newest()._asdict()),
            route("GET", "summary", activity.summary),
            route("GET", "verdicts", activity.page),
            route("GET", "verdict", activity.detail),
            route("GET", "suggestion", activity.suggestion),
            route("GET", "thread", activity.thread),
            route("GET", "changes", changes),
            route("POST", "outcomes", activity.outcomes),
            route("POST", "mark", activity.mark),
            route("GET", "reviews", reviews.describe),
            route("POST", "answer", reviews.answer),
            route("GET", "trust", trust.describe),
            route("POST", "grades", trust.next_grades),
            route("POST", "tier", trust.answer_tier),
            route("POST", "model", trust.answer_model),
            route("GET", "workbench", workbench.describe),
            route("POST", "decide", workbench.decide),
            route("POST", "explain", workbench.explain),
        ]
        app = AuthMiddleware(Starlette(routes=routes), token)
        # No access log: it would hold the token.
        options = uvicorn.Config(
            app, access_log=False, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=3
        )
        self._server: uvicorn.Server = uvicorn.Server(options)

    def serve(self) -> None:
        """Answer requests until Ctrl+C, or ``stop``."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        """Make ``serve`` return."""
        self._server.should_exit = True
