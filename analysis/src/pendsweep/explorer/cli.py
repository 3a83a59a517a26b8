"""The `pendsweep-explore` command."""

import argparse
import errno
import logging
import secrets
import socket
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import waitress

from pendsweep.errors import PendsweepError
from pendsweep.explorer.app import LARGEST_REQUEST_BYTES, create_app
from pendsweep.explorer.map_view import MapView
from pendsweep.explorer.tracer import Tracer
from pendsweep.program import find_program

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642
ANY_PORT = 0
REQUESTS_AT_ONCE = 4
SECONDS_IN_A_DAY = 86400


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pendsweep-explore",
        description="Serve a page, to this machine only, that shows the motion behind each point of a map.",
    )
    parser.add_argument("map", nargs="?", type=Path, metavar="MAP.nc", help="without it, only the simulator")
    parser.add_argument("--minus", type=Path, metavar="MAP.nc", help="show the difference from this map")
    parser.add_argument("--port", type=int, help=f"default: {USUAL_PORT}, or any free port if that is taken")
    parser.add_argument(
        "--time-limit", type=float, default=20, metavar="SECONDS", help="for one trajectory (default: 20)"
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('pendsweep')}")
    return parser.parse_args(arguments)


def listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise PendsweepError("--port must be between 0 and 65535")
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(ANY_PORT)
        why = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise PendsweepError(f"port {port} {why}; choose another with --port") from None


def serve(options: argparse.Namespace) -> None:
    if not 0 < options.time_limit <= SECONDS_IN_A_DAY:
        raise PendsweepError(f"--time-limit must be above 0 and at most {SECONDS_IN_A_DAY} seconds")
    if options.minus and not options.map:
        raise PendsweepError("--minus needs a map to subtract from")
    view = MapView(options.map, options.minus) if options.map else None
    token = secrets.token_urlsafe(24)
    app = create_app(Tracer(find_program(), options.time_limit), view, token)
    with listen(options.port) as listener:
        port = listener.getsockname()[1]
        # After "#", the token stays in the browser: it is in no request line, log or referrer.
        print(f"http://{LOOPBACK}:{port}/#token={token}", flush=True)
        print(
            "Open that address in a browser; Ctrl-C stops the explorer.\n"
            f"From another machine, first run: ssh -N -L {port}:{LOOPBACK}:{port} {socket.gethostname()}",
            file=sys.stderr,
        )
        # Loading the page's files queues a few requests, which is no cause for a warning.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        waitress.serve(
            app, sockets=[listener], threads=REQUESTS_AT_ONCE, max_request_body_size=LARGEST_REQUEST_BYTES
        )


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        serve(parse_arguments(arguments))
    except PendsweepError as error:
        print(f"pendsweep-explore: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
