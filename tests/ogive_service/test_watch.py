"""`ogive forecast --watch`, beside an instrument that is writing its export."""

import csv
import queue
import signal
import subprocess
import threading

import pytest

from ogive_service.cli import main
from tests import servers
from tests.ogive.test_forecast_cultures import culture, export

TEXT = export({"A1": culture(1, 6), "A2": culture(1, 9, seed=1)})
LINES = TEXT.splitlines(keepends=True)


@pytest.fixture
def watcher(tmp_path):
    """The process, and a function that returns what it prints up to a line with some words."""
    arguments = ["forecast", "--watch", "run.csv", "--threshold", "0.6", "-o", "out.csv"]
    with subprocess.Popen(
        [*servers.OGIVE, *arguments],
        cwd=tmp_path,
        env=servers.environment(COLUMNS=120),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        lines = queue.Queue()
        threading.Thread(target=lambda: [*map(lines.put, process.stdout)], daemon=True).start()

        def until(words):
            printed = ""
            while words not in printed:
                printed += lines.get(timeout=120)
            return printed

        yield process, until
        process.kill()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_it_follows_the_file_from_before_it_exists_and_skips_a_half_written_line(
    watcher, tmp_path, encoding
):
    process, until = watcher
    until("Waiting")

    def write(text):
        (tmp_path / "next").write_bytes(text.encode(encoding)[:-1])
        (tmp_path / "next").replace(tmp_path / "run.csv")

    write("".join(LINES[:19])[:-2])
    printed = until("Series with warnings")
    assert "by the clock" in printed
    assert "Have crossed" not in printed
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["next.x"]) for row in csv.DictReader(file)] == [4.25] * 2

    write("".join(LINES[:31]))
    printed = until("Series with warnings")
    assert "Have crossed 0.6: A1 at 4.9" in printed
    assert " A2 " in printed
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0


def test_it_does_not_wait_for_what_no_reading_can_mend(tmp_path, capsys):
    (tmp_path / "run.csv").write_text(TEXT)
    assert main(["forecast", "--watch", str(tmp_path / "run.csv")]) == 2
    assert "horizon" in capsys.readouterr().err
