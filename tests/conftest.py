import io
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from jobs_lint.cli import command

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-pins", action="store_true", help="rewrite tests/rules/pinned from today's findings")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    """The linter looks at a file's neighbours, so no test may see the project's own."""
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write():
    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def pin(request):
    """Holds a text equal to its file under tests/rules/pinned."""

    def pin(name, text):
        path = Path(__file__).parent / "rules" / "pinned" / f"{name}.txt"
        if request.config.getoption("--update-pins"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        pinned = path.read_text(encoding="utf-8") if path.exists() else ""
        assert text == pinned, "if the change is meant, run pytest tests/rules --update-pins"

    return pin


@pytest.fixture
def git():
    subprocess.run(["git", "init", "-q"], check=True)


@pytest.fixture
def run(capsysbinary, monkeypatch):
    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        code = command.run(arguments)
        return Outcome(code, *(stream.decode() for stream in capsysbinary.readouterr()))

    return run
