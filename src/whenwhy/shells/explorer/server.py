"""Serves the explorer's page and one policy's answers, to this machine only."""

import logging
import socket
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from ...errors import WhenwhyError
from ...policy import Policy
from ...render import html
from ...render.blocks import printable
from ..console import note
from .views import Assumed, Json, Views

try:
    from flask import Flask, Response, abort, request, send_from_directory
    from werkzeug.serving import make_server

    from .access import Tokens, guard
except ImportError as error:
    raise WhenwhyError("the explorer needs Flask: pip install 'whenwhy[explore]'") from error

T = TypeVar("T")
# The system's own table is not to be trusted: Windows may call a script plain text, which no browser then runs.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(policy: Policy, settings: Mapping[str, Any], tokens: Tokens) -> Flask:
    app, views = Flask(__name__, static_folder=None), Views(policy, settings)
    guard(app, tokens)

    @app.errorhandler(WhenwhyError)
    def explain(error: WhenwhyError) -> tuple[Json, int]:
        return {"error": printable(str(error).partition("\n")[0])}, 422

    @app.get("/")
    @app.get("/static/<name>")
    def static_file(name: str = "index.html") -> Response:
        return send_from_directory(Path(__file__).parent / "static", name, mimetype=_TYPES.get(Path(name).suffix))

    @app.get("/answers.css")
    def answer_styles() -> Response:
        return Response(html.stylesheet(), mimetype="text/css")

    @app.get("/api/log")
    def log() -> Json:
        return views.log()

    @app.post("/api/likelihoods")
    def likelihoods() -> Json:
        return views.likelihoods(_assumed())

    @app.post("/api/circuit")
    def circuit() -> Json:
        return views.circuit(_assumed(), _posted("width", int), _posted("height", int), _posted("toggled", dict))

    @app.post("/api/ask")
    def ask() -> Json:
        return views.ask(_assumed(), _posted("question", str), _posted("after", str), bool(_posted("full", str)))

    @app.post("/api/ending")
    def ending() -> Json:
        return views.ending(_posted("after", str))

    @app.post("/api/episode")
    def episode() -> Json:
        try:
            step = int(text) if (text := _posted("step", str)) else None
        except ValueError:
            abort(400)
        return views.episode(_posted("episode", str), step, bool(_posted("full", str)))

    @app.post("/api/complete")
    def complete() -> Json:
        return views.completions(_posted("text", str))

    return app


def _posted(key: str, kind: type[T]) -> T:
    """A field of the request, or the empty value of its kind."""
    body = request.get_json()
    if not isinstance(body, dict):
        abort(400)
    value = kind() if body.get(key) is None else body[key]
    return value if isinstance(value, kind) else abort(400)


def _assumed() -> Assumed:
    return Assumed(tuple(map(str, _posted("true", list))), tuple(map(str, _posted("false", list))))


def serve(policy: Policy, settings: Mapping[str, Any], port: int, opens_browser: bool) -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise WhenwhyError(f"cannot listen on port {port}: {error}") from error
    with listener:
        address, tokens = f"http://127.0.0.1:{listener.getsockname()[1]}/?token=", Tokens()
        app = create_app(policy, settings, tokens)
        server = make_server("127.0.0.1", port, app, threaded=True, fd=listener.fileno())
        print(address + tokens.printed, flush=True)
        note(f"Exploring {printable(policy.steps.origin.name)}. Ctrl-C stops.")
        if opens_browser:
            webbrowser.open(address + tokens.for_browser)
        server.serve_forever()
