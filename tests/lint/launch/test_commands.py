import json

import pytest

from jobs_lint.launch.commands import Launcher, read_command
from jobs_lint.syntax.documents import read
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source


def command(*words):
    root = read(next(split(Source("", json.dumps({"command": words}))))).root
    return read_command(root["command"], root["args"])


@pytest.mark.parametrize(
    "script",
    [
        "torchrun --nproc_per_node=4 train.py --nproc_per_node=9",
        "set -e # it's a comment\ncd /app\nA=1 exec /usr/bin/torchrun \\\n  --nproc-per-node 4 train.py 2>&1 | tee log",
        "if true; then\n  echo $(date)\nfi\npython3 -u -m torch.distributed.run --standalone --nproc 4 -m train",
    ],
)
def test_torchrun_in_a_shell(script):
    found = command("bash", "-lc", script)
    assert (found.launcher, found.flags["nproc-per-node"].value, found.complete) == (Launcher.TORCHRUN, "4", True)


@pytest.mark.parametrize(
    ("script", "launcher"),
    [
        ("pip install x && python train.py", Launcher.PYTHON),
        ("./setup.sh; python train.py", Launcher.UNKNOWN),
        ("python -m deepspeed.launcher.runner train.py", Launcher.UNKNOWN),
        ("python $SCRIPT", Launcher.UNKNOWN),
        ("torchrun a.py; torchrun b.py", Launcher.UNKNOWN),
        ("echo 'torchrun a.py", Launcher.UNKNOWN),
        ("cat <<EOF\ntorchrun a.py\nEOF", Launcher.UNKNOWN),
    ],
)
def test_launcher(script, launcher):
    assert command("sh", "-c", script).launcher is launcher


def test_variable_may_hide_flags():
    assert not command("torchrun", "$(FLAGS)", "train.py").complete


def test_mpirun_options_with_values():
    found = command("mpirun", "-x", "A", "-mca", "pml", "ob1", "--allow-run-as-root", "-n", "8", "python", "-n", "1")
    assert (found.flags["np"].value, found.complete) == ("8", True)
    assert not command("mpirun", "--never-heard-of", "-np", "8").complete
