"""The `ogive` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import gc
import os
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from ogive_service.analysis.arguments import SUMMARIES, add_arguments
from ogive_worker.errors import StartupError

if TYPE_CHECKING:
    from ogive_worker.settings import Settings

# Each worker holds its own copy of the compiled kernels, so a large machine is not filled unasked.
_MOST_DEFAULT_WORKERS = 8


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)

    command: Callable[[argparse.Namespace], int] = options.command
    try:
        return command(options)
    except StartupError as error:
        print(f"ogive: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _start() -> "Settings":
    # Before NumPy is loaded. Processes are the unit of parallelism, and threads would only compete.
    for library in ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ.setdefault(f"{library}_THREADS", "1")

    from ogive_worker.logs import start_logging
    from ogive_worker.settings import read_settings

    settings = read_settings()
    start_logging(settings.log_format)
    return settings


def _serve(options: argparse.Namespace) -> int:
    settings = _start()

    from ogive_service.supervisor.serve import serve

    serve(settings, options.host, options.port, options.workers, options.data_dir)
    return 0


def _api(options: argparse.Namespace) -> int:
    settings = _start()

    from ogive_service.api.server import run_api
    from ogive_service.listener import address_of, listen
    from ogive_worker.store.connection import checked_url

    url = checked_url(settings)
    if options.fd is None:
        listener = listen(options.host, options.port, settings)
        print(f"The Ogive API is listening at {address_of(listener)}", flush=True)
    else:
        listener = socket.socket(fileno=options.fd)
    run_api(settings, url, listener)
    return 0


def _worker(options: argparse.Namespace) -> int:
    settings = _start()

    from ogive_worker.worker import work

    return 0 if work(settings, express=options.express) else 1


def _compile(options: argparse.Namespace) -> int:
    from ogive_worker.warming import warm_all

    warm_all()
    return 0


def _analyse(options: argparse.Namespace) -> int:
    gc.disable()  # importing makes no garbage
    from ogive_service.analysis.command import analyse

    gc.enable()
    return analyse(options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ogive", description="Categorize, fit and forecast laboratory curves."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    for operation, summary in SUMMARIES.items():
        analysis = commands.add_parser(operation, help=summary, description=summary)
        add_arguments(analysis, operation)
        analysis.set_defaults(command=_analyse)

    address = argparse.ArgumentParser(add_help=False)
    address.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: %(default)s)"
    )
    address.add_argument(
        "--port",
        type=_whole_number(0, 65535),
        default=8000,
        help="port to listen on, or 0 for any free one (default: %(default)s)",
    )

    serve = commands.add_parser("serve", parents=[address], help="run the store, workers and API")
    serve.add_argument(
        "--workers",
        type=_whole_number(1, 1024),
        default=min(os.cpu_count() or 1, _MOST_DEFAULT_WORKERS),
        metavar="N",
        help="number of worker processes (default: %(default)s)",
    )
    serve.add_argument(
        "--data-dir",
        type=Path,
        default=user_data_path("ogive"),
        metavar="DIR",
        help="where the private store keeps jobs (default: %(default)s)",
    )
    serve.set_defaults(command=_serve)

    api = commands.add_parser("api", parents=[address], help="run the API on OGIVE_REDIS_URL")
    # How `ogive serve` hands over the socket that it holds open across restarts of the API.
    api.add_argument("--fd", type=int, help=argparse.SUPPRESS)
    api.set_defaults(command=_api)

    worker = commands.add_parser("worker", help="run one worker on OGIVE_REDIS_URL")
    worker.add_argument("--express", action="store_true", help="take only short jobs")
    worker.set_defaults(command=_worker)

    warm = commands.add_parser("compile", help="compile the numerical code ahead of its first use")
    warm.set_defaults(command=_compile)
    return parser


def _whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}")
        return int(text)

    return parse
