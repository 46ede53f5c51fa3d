import subprocess
import sys

FILES = 3000


def test_a_damaged_file_of_any_format_gives_valid_series_or_a_message():
    command = [
        sys.executable,
        "-W",
        "error::RuntimeWarning",
        "-m",
        "tests.ogive.fuzz",
        "1",
        str(FILES),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert FILES / 4 < int(done.stdout) < FILES  # or else the damage reaches no parser
