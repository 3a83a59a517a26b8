"""Who may ask: only the explorer's own page, opened with the token of this run."""

import re
import secrets

from flask import Flask, Response, abort, request

TOKEN_HEADER = "X-Pendsweep-Token"

# Any port will do, since a tunnel may have its own. The name is what defeats DNS rebinding.
LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)

HEADERS = {
    # Plotly styles its elements inline, and draws a heat map and exports a figure through image addresses.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str) -> None:
    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host", "")
        if not LOOPBACK_HOST.fullmatch(host):
            abort(403, "the explorer answers only at localhost or 127.0.0.1")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "the explorer answers only its own page")
        # The page's own files are the same for everyone; whatever reads or computes needs the token.
        is_public = request.endpoint in ("page", "static", "plotly_script")
        given = request.headers.get(TOKEN_HEADER, "")
        if not is_public and not secrets.compare_digest(given.encode(), token.encode()):
            abort(403, "the token is missing or old; open the whole address that pendsweep-explore printed")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response
