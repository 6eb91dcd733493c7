"""Who may use the explorer: only the user who started it, and only from its own page."""

import secrets
from contextlib import suppress
from datetime import timedelta

from flask import Flask, Response, abort, request, session

from ...files import private_file

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}
_REFUSAL = "Open the address that whenwhy explore printed, with its token."


class Tokens:
    """Other users can read a browser's command line, so the token that it is started with works only once."""

    def __init__(self) -> None:
        self.printed, self.for_browser = secrets.token_hex(24), secrets.token_hex(24)
        self._valid = {self.printed, self.for_browser}

    def admit(self, token: str) -> bool:
        is_valid = any(secrets.compare_digest(token.encode(), valid.encode()) for valid in tuple(self._valid))
        if is_valid and token == self.for_browser:
            self._valid.discard(token)
        return is_valid


def guard(app: Flask, tokens: Tokens) -> None:
    """A token earns a signed cookie, which later runs accept too. That is what keeps bookmarks working."""
    app.secret_key = _signing_key()
    app.config.update(
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
        MAX_CONTENT_LENGTH=1 << 20,
        SESSION_COOKIE_NAME="whenwhy",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
    )

    @app.before_request
    def refuse_others() -> tuple[dict[str, str] | str, int] | None:
        is_embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and request.path != "/"
        if request.origin not in (None, f"http://{request.host}") or is_embedded:
            abort(403)
        if tokens.admit(request.args.get("token", "")):
            session.permanent = True
        if session.permanent:
            return None
        return {"error": _REFUSAL} if request.path.startswith("/api/") else _REFUSAL, 403

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _signing_key() -> str:
    """The user's own, kept between runs; this run's only, where there is nowhere to keep it."""
    key = secrets.token_hex(32)
    with suppress(OSError, RuntimeError, UnicodeError):
        path = private_file("explorer-key")
        if len(kept := path.read_text(encoding="ascii")) == len(key):
            return kept
        path.write_text(key, encoding="ascii")
    return key
