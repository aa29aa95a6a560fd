import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from oddsmith.cli import main

matplotlib.use("agg")
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


class Said(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stopped:
            main([str(word) for word in words])
        return Said(stopped.value.code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def rules_file(tmp_path):
    def write(text, name="rules.toml"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write
