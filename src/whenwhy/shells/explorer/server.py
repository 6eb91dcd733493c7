"""Serves the explorer's page and one policy's answers, to this machine only."""

import logging
import socket
import webbrowser
from functools import lru_cache
from itertools import islice
from typing import Any

from ...errors import WhenwhyError
from ...language.question import Question
from ...language.suggestions import completions, examples
from ...policy import Policy
from ...render import html
from ...render.blocks import percent, plain, printable
from ...render.summary import size
from ...render.wording import out_of
from ...theory import Theory
from ..console import note

try:
    from flask import Flask, Response, abort, request
    from werkzeug.serving import make_server
except ImportError as error:
    raise WhenwhyError("the explorer needs Flask: pip install 'whenwhy[explore]'") from error

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_ARCS = 15  # shown before any node is opened


def create_app(policy: Policy, settings: dict[str, Any]) -> Flask:
    app = Flask(__name__)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1 << 20)
    log, names = policy.log, policy.compiled.names

    @lru_cache(maxsize=8)
    def theory_for(true: tuple[str, ...], false: tuple[str, ...]) -> Theory:
        return policy.condition(true, false)

    def posted(key: str, kind: type) -> Any:
        body = request.get_json()
        value = body.get(key, kind()) if isinstance(body, dict) else None
        return value if isinstance(value, kind) else abort(400)

    def assumed_theory() -> Theory:
        true, false = (tuple(map(str, posted(key, list))) for key in ("true", "false"))
        if unknown := set(true + false) - set(names):
            raise WhenwhyError(f"{min(unknown)!r} is not a varying fluent or an action of this log.")
        return theory_for(true, false)

    @app.before_request
    def refuse_other_sites() -> None:
        is_embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path != "/"
        if request.origin not in (None, f"http://{request.host}") or is_embedded:
            abort(403)

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(WhenwhyError)
    def explain(error: WhenwhyError) -> tuple[dict[str, str], int]:
        return {"error": "\n".join(map(printable, str(error).split("\n")))}, 422

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/answers.css")
    def answer_styles() -> Response:
        return Response(html.stylesheet(), mimetype="text/css")

    @app.get("/api/log")
    def describe() -> dict[str, Any]:
        labels = [*map(policy.wording.literal, log.fluents), *map(policy.wording.action, log.actions)]
        return {
            "name": printable(log.origin.name),
            "size": size(log),
            "names": names,
            "labels": list(map(plain, labels)),
            "fluents": len(log.fluents),
            "examples": examples(policy.parser),
        }

    @app.post("/api/likelihoods")
    def likelihoods() -> dict[str, Any]:
        theory = assumed_theory()
        tally = theory.observed
        extent = out_of(tally.total, policy.compiled.whole.total)
        allowed = "" if policy.compiled.encoding.is_observed_only else f". The theory allows {theory.models:,} models"
        pairs = {"steps": (tally.steps, tally.total.steps), "cases": (tally.models, tally.total.models)}
        return {"summary": extent + allowed if tally.total.models else f"Never observed{allowed}"} | {
            by: [[count, count / max(total, 1), percent(count, total)] for count in counts.tolist()]
            for by, (counts, total) in pairs.items()
        }

    @app.post("/api/circuit")
    def circuit() -> dict[str, Any]:
        drawing = assumed_theory().drawing
        toggled = {
            int(node): bool(on)
            for node, on in posted("toggled", dict).items()
            if node.isascii() and node.isdigit() and len(node) < 12
        }
        return {"svg": drawing and drawing.svg(_ARCS, toggled)}

    @app.post("/api/ask")
    def ask() -> dict[str, Any]:
        assumed = Question("what", given=assumed_theory().given)
        answer = policy.ask(posted("question", str), assuming=assumed, **settings)
        return {
            "html": html.to_html(answer.ending("") if posted("baseline", bool) else [answer.heading(), *answer.body])
        }

    @app.post("/api/complete")
    def complete() -> list[Any]:
        return list(islice(completions(policy.parser, posted("text", str)[:2000]), 12))

    return app


def serve(policy: Policy, settings: dict[str, Any], port: int, opens_browser: bool) -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise WhenwhyError(f"cannot listen on port {port}: {error}") from error
    with listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server = make_server("127.0.0.1", port, create_app(policy, settings), threaded=True, fd=listener.fileno())
        print(address, flush=True)
        note(f"Exploring {printable(policy.log.origin.name)}. Ctrl-C stops.")
        if opens_browser:
            webbrowser.open(address)
        server.serve_forever()
