"""Runs helm or kustomize on a stranger's tree: offline, with no plugins, and within limits."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from threading import Timer

from jobs_lint.errors import JobsLintError
from jobs_lint.syntax.source import MIB

MOST_SECONDS = 30.0
MOST_BYTES = 32 * MIB

_NOWHERE = "127.0.0.1:0"  # nothing can listen on port 0
_KEPT_VARIABLES = ("PATH", "HOME", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR")  # a version manager's shim needs these
_NOT_ALLOWED = {
    "proxyconnect": "it needs the network",
    "missing in charts/": "its dependencies are not in `charts/`; run `helm dependency build`",
    "--enable-helm": "it has `helmCharts`, which would be fetched",
    "plugins disabled|unable to find plugin root|unable to load (?:external )?plugin": "it needs a plugin",
}


class RenderFailed(Exception):
    """The program's own reason."""


class NotRendered(Exception):
    """The tree needs something that jobs-lint does not allow. That is no fault of the tree."""


def locate(program: str) -> str:
    if path := shutil.which(program):
        return os.path.abspath(path)
    raise JobsLintError(
        f"--render needs `{program}`, which is not on PATH; install it, or exclude what it would render"
    )


def run(program: str, arguments: Sequence[str], files: Mapping[str, str]) -> str:
    """Its output. It runs in an empty folder of its own, which is given these files."""
    with tempfile.TemporaryDirectory(prefix="jobs-lint-") as scratch:
        for name, text in files.items():
            with open(os.path.join(scratch, name), "w", encoding="utf-8") as stream:
                stream.write(text)
        try:
            return _run_in(scratch, [locate(program), *arguments])
        except OSError as error:
            raise JobsLintError(f"cannot start {program}: {error.strerror}") from None


def _run_in(scratch: str, command: list[str]) -> str:
    with (
        open(os.path.join(scratch, "messages"), "w+b") as messages,
        subprocess.Popen(
            command,
            cwd=scratch,
            env=_environment(scratch),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=messages,
        ) as process,
    ):
        output = _read_within_limits(process)
        if process.returncode:
            messages.seek(0)
            raise _failure(messages.read(MIB).decode(errors="replace") or f"exit code {process.returncode}")
    return output.decode(errors="replace")


def _read_within_limits(process: "subprocess.Popen[bytes]") -> bytes:
    timer = Timer(MOST_SECONDS, process.kill)
    timer.start()
    try:
        output = process.stdout.read(MOST_BYTES + 1) if process.stdout else b""
        if len(output) > MOST_BYTES:
            process.kill()
            raise RenderFailed(f"its output is larger than {MOST_BYTES // MIB} MiB")
        if process.wait() < 0 and timer.finished.wait(1):
            raise RenderFailed(f"it takes more than {MOST_SECONDS:g} seconds")
        return output
    finally:
        timer.cancel()


def _environment(scratch: str) -> dict[str, str]:
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    homes = ("HELM_PLUGINS", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUSTOMIZE_PLUGIN_HOME")
    empty = dict.fromkeys((*homes, "KUBECONFIG"), os.path.join(scratch, "none"))
    # A tree that names anything remote is not rendered at all. This holds for what that search cannot see.
    offline = {"HTTP_PROXY": f"http://{_NOWHERE}", "HTTPS_PROXY": f"http://{_NOWHERE}", "GIT_ALLOW_PROTOCOL": "none"}
    return kept | empty | offline


def _failure(messages: str) -> Exception:
    for sign, reason in _NOT_ALLOWED.items():
        if re.search(sign, messages):
            return NotRendered(reason)
    error = re.sub(r"(?ms)\A.*?^Error: ", "", messages).partition("Use --debug")[0]
    return RenderFailed(" ".join(error.split())[:500])
