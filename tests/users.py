"""For tests in which it matters who runs the command."""

import os
import shutil
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "jobs_lint"]
NOBODY = 65534
IS_ROOT = os.name == "posix" and os.geteuid() == 0

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes or signals")
needs_root = pytest.mark.skipif(not IS_ROOT, reason="needs to give a file to another user")


def run_unprivileged(*arguments):
    """Runs the command so that file modes bind it, even if the tests run as root."""
    if IS_ROOT and not shutil.which("setpriv"):
        pytest.skip("needs setpriv to drop root's privileges")
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if IS_ROOT else []
    return subprocess.run([*prefix, *COMMAND, *arguments], capture_output=True, text=True)
