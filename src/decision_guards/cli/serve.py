"""``decision-guards serve``."""

from contextlib import suppress
from typing import Annotated

import typer

from decision_guards.cli.terminal import err, plain


def serve(
    decider: Annotated[str, typer.Argument(help="Such as local, local:MODEL or chat:PROVIDER:MODEL.")] = "local",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    cache: Annotated[int, typer.Option(min=0, metavar="SECONDS", help="Repeat answers for this long.")] = 0,
    all_questions: Annotated[
        bool, typer.Option("--all-questions", help="Let guards use answers that the model is unfit to give.")
    ] = False,
) -> None:
    """Serve a decider at /v1/systemone on 127.0.0.1, so that several workers share one loaded model."""
    from decision_guards.deciders.cache import Cached
    from decision_guards.deciders.deciding import chosen
    from decision_guards.deciders.server import Server

    model = chosen(decider)
    try:
        server = Server(Cached(model, ttl=cache) if cache else model, port, all_questions=all_questions)
    except OSError as error:
        raise OSError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    with server, suppress(KeyboardInterrupt):
        if load := getattr(model, "load", None):
            load()  # now, or the first worker's request would time out
        err.print(plain(f"Serving {model.model} at {server.url}. Press Ctrl+C to stop."), soft_wrap=True)
        server.serve_forever()
