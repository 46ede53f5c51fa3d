"""Reads the files, runs the job, and writes what was asked for."""

import argparse
import atexit
import gc
import time
from contextlib import suppress
from pathlib import Path

from pydantic_core import from_json
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from ogive.readers import File, Upload
from ogive.readers.formats.allotrope import is_document
from ogive.reports import NothingToDrawError, TooLargeError, plots, tables
from ogive.schemas.files import FileOptions
from ogive_service.analysis.arguments import options_of
from ogive_service.analysis.cells import printable
from ogive_service.analysis.job import FAILED, REFUSED, SOME_ERRORS, CommandError, Job, Work
from ogive_service.analysis.local import run_here
from ogive_service.analysis.summary import print_summary
from ogive_service.analysis.watch import changes, whole_lines
from ogive_worker.heap import relax_collector


class _UnwrittenError(CommandError):
    """A file could not be written."""


def analyse(arguments: argparse.Namespace) -> int:
    relax_collector()
    atexit.register(gc.freeze)  # or leaving would search all of numba for garbage
    errors = Console(stderr=True, soft_wrap=True)
    try:
        return _watch(arguments, errors) if arguments.watch else _once(arguments, errors)
    except (CommandError, NothingToDrawError, TooLargeError) as error:
        errors.print(printable(f"ogive: {error}"))
        return error.status if isinstance(error, CommandError) else REFUSED


def _watch(arguments: argparse.Namespace, errors: Console) -> int:
    """Until Ctrl-C."""
    with suppress(KeyboardInterrupt):
        for written in changes(arguments.files):
            try:
                _once(arguments, errors, written)
            except CommandError as error:
                if error.field != "file":
                    raise
                errors.print(printable(f"ogive: Waiting for the file to change. {error}"))
    return 0


def _once(arguments: argparse.Namespace, errors: Console, written: float | None = None) -> int:
    done = _run(_work(arguments), arguments.url, errors)
    try:
        _write(done, arguments)  # before the summary, which a closed pipe may cut short
    except _UnwrittenError as error:
        if written is None:
            raise
        # A spreadsheet program may hold the output open for a while.
        errors.print(printable(f"ogive: {error}"))
    console = Console()
    if written is not None:
        console.clear()
        console.print(
            f"As of {time.strftime('%a %H:%M:%S', time.localtime(written))}; Ctrl-C ends."
        )
    print_summary(done.job, done.documents, console, written)
    if done.job["status"] != "finished":
        errors.print(f"ogive: The job ended as {done.job['status']}.")
        return FAILED
    return SOME_ERRORS if "error" in done.job["summary"] else 0


def _work(arguments: argparse.Namespace) -> Work:
    files = [File(path.name, _read(path, "file")) for path in arguments.files]
    references = [File(path.name, _read(path, "references")) for path in arguments.references]
    layout = arguments.layout and _read(arguments.layout, "layout")
    inputs = [path for path in (*arguments.files, *arguments.references, arguments.layout) if path]
    for path in (arguments.output, arguments.plot):
        if path and path.exists() and any(map(path.samefile, inputs)):
            raise CommandError(REFUSED, f"{path} is an input; write to another file.")
    for flag in ("series", "view"):
        if vars(arguments)[flag] is not None and arguments.plot is None:
            raise CommandError(REFUSED, f"--{flag} says what --plot draws; give --plot too.")
    options = options_of(arguments)
    reading = FileOptions(**{name: vars(arguments)[name] for name in FileOptions.model_fields})
    pairs = zip(arguments.files, files, strict=True)
    if all(path.suffix.lower() != ".json" or is_document(file.data) for path, file in pairs):
        files = list(map(whole_lines, files)) if arguments.watch else files
        upload = Upload(files, layout, reading, references)
        return Work(arguments.operation, upload, {"options": options})
    if files[1:] or references or layout is not None or reading != FileOptions():
        message = "A .json request takes no other file, --layout, channel or columns."
        raise CommandError(REFUSED, message)
    ((name, data),) = files
    try:
        request = from_json(data.decode("utf-8-sig"))
    except ValueError as error:
        raise CommandError(REFUSED, f"{name} is not a JSON request: {error}.", "file") from None
    if not isinstance(request, dict):
        raise CommandError(REFUSED, f"{name} is not a JSON request: it must be an object.", "file")
    if isinstance(given := request.get("options", {}), dict):  # any other is refused with the rest
        request["options"] = given | options
    return Work(arguments.operation, None, request)


def _read(path: Path, field: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CommandError(REFUSED, f"Cannot read {path}: {error.strerror}.", field) from None


def _run(work: Work, url: str | None, console: Console) -> Job:
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Reading", total=None)

        def progress(done: int, total: int) -> None:
            stage = "Analysing" if done or url else "Starting (the first run compiles)"
            bar.update(task, description=stage, completed=done, total=total)

        if url is not None:
            from ogive_service.analysis.remote import RemoteJob

            return RemoteJob(work, progress, url)
        return run_here(work, progress)


def _write(done: Job, arguments: argparse.Namespace) -> None:
    if output := arguments.output:
        _save(output, tables.to_file(done.job, done.documents, output.suffix))
    if plot := arguments.plot:
        series = arguments.series
        if series is not None and all(result["id"] != series for result in done.documents):
            raise CommandError(REFUSED, f"--series: There is no series {series!r}.")
        _save(plot, done.picture(plots.format_of(plot.suffix), series, arguments.view))


def _save(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise _UnwrittenError(FAILED, f"Cannot write {path}: {error.strerror}.") from None
