"""What only a real process shows."""

import os
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

ODDSMITH = [sys.executable, "-m", "oddsmith"]


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [("--help", {"numpy", "pandas"}), ("run tattoo.drain", {"matplotlib", "scipy", "typst"})],
)
def test_a_command_loads_only_what_it_needs(line, unwanted):
    command = [sys.executable, "-X", "importtime", *ODDSMITH[1:], *line.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {row.rpartition("|")[2].strip() for row in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & unwanted


@pytest.mark.parametrize("shape", ["table", "csv"])
def test_redirected_output_is_utf_8_whatever_the_console(rules_file, shape):
    rules = rules_file('[scenario.x]\ndescription = "Łucja"\ninputs.n = 1\noutcomes = ["n"]')
    plain = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    line = [*ODDSMITH, "list", "--rules", rules, "--format", shape]
    done = subprocess.run(line, capture_output=True, env=plain)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "Łucja" in done.stdout.decode()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full disk")
@pytest.mark.parametrize("shape", ["table", "json"])
def test_a_full_disk_is_told_in_a_line(shape):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*ODDSMITH, "list", "--format", shape], stdout=full, stderr=PIPE)
    assert done.returncode == 2
    assert done.stderr == b"oddsmith: cannot write the output: No space left on device\n"


def test_a_reader_that_stops_early_causes_no_traceback():
    line = "sweep tattoo.drain --vary force=1..50 --vary bonus_dice=0..50 --format csv"
    with subprocess.Popen(ODDSMITH + line.split(), stdout=PIPE, stderr=PIPE) as process:
        assert process.stdout.readline().startswith(b"force,bonus_dice,outcome")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_long_work_shows_progress_and_stops_cleanly_on_ctrl_c():
    screen, terminal = pytest.importorskip("pty").openpty()
    with subprocess.Popen(
        [*ODDSMITH, "run", "tattoo.quickening", "--trials", "1e10"],
        stdout=PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        with open(screen, "rb", buffering=0) as shown:
            seen = b""
            while b"Rolling" not in seen:
                seen += shown.read(1000)
            process.send_signal(signal.SIGINT)
            assert process.communicate()[0] == b""
            assert process.returncode == 130
