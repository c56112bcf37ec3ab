"""The web application, and serving it from a thread."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, abort
from waitress.server import create_server
from waitress.wasyncore import close_all
from werkzeug.exceptions import HTTPException

from trust_planner.console.guards import check_request, with_headers
from trust_planner.console.operator import operator_pages
from trust_planner.console.pages import page
from trust_planner.console.site import Site
from trust_planner.console.studies.design import Study
from trust_planner.console.studies.participant import participant_pages
from trust_planner.console.watcher import watcher_pages
from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.people.database import StoreError

MAX_REQUEST_BYTES = 256 * 1024
MAX_CONNECTIONS = 500


def application(site: Site, studies: Sequence[Study] = ()) -> Flask:
    app = Flask(__name__)
    app.before_request(partial(check_request, [site.address]))
    app.after_request(with_headers)
    app.register_blueprint(watcher_pages(site))
    app.register_blueprint(operator_pages(site, {study.name: study.title for study in studies}))
    app.register_blueprint(participant_pages(site, studies))

    @app.get("/")
    def home() -> str:
        abort(403, "Each page has a link of its own. The console printed the operator's.")

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[str, int]:
        return page("refusal", error.name, reason=error.description), error.code or 500

    @app.errorhandler(TrustPlannerError)
    def explain(error: TrustPlannerError) -> tuple[str, int]:
        if isinstance(error, StoreError):  # its path is for the operator alone
            app.logger.error(error)
            return page("refusal", "Not now", reason="The robot's records cannot be used."), 503
        return page("refusal", "That did not work", reason=str(error)), 400

    return app


@contextmanager
def serving(
    store: str | PathLike[str] | None,
    scenario: str = "",
    studies: Sequence[Study] = (),
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    url: str = "",
    journal: Path | None = None,
) -> Iterator[Site]:
    """The console, until the block is left. Port 0 is any free one. `url` begins each link."""
    url = url.rstrip("/").lower()
    parts = urlsplit(url)
    is_origin = parts.scheme in ("http", "https") and url == f"{parts.scheme}://{parts.netloc}"
    if url and not is_origin:
        raise InputError(f"--url is an address with no path, like https://robot.lan, not {url}.")
    with ExitStack() as stack:
        listener = stack.enter_context(_listener(host, port))
        site = stack.enter_context(closing(Site(store, scenario, journal)))
        if ipaddress.ip_address(listener.getsockname()[0]).is_unspecified:
            host = socket.gethostname()
        name = f"[{host}]" if ":" in host else host.lower()
        site.address = url or f"http://{name}:{listener.getsockname()[1]}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        channels: dict[int, Any] = {}
        server: Any = create_server(
            application(site, studies),
            channels,
            sockets=[listener],
            threads=16,
            connection_limit=MAX_CONNECTIONS,
            max_request_body_size=MAX_REQUEST_BYTES,
            asyncore_use_poll=True,
        )
        thread = threading.Thread(target=server.run, name="console", daemon=True)
        thread.start()
        try:
            yield site
        finally:
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(partial(close_all, channels))
            thread.join()


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from None
