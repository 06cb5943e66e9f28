import os
import signal
import subprocess
import sys

import pytest

from tests.support import BAD_JOB, job, service
from tests.users import needs_posix

# Forces processes for a tree of any size.
PROGRAM = """
import multiprocessing, sys
from jobs_lint.cli import command
from jobs_lint.engine import workers
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    workers._WORTH_A_PROCESS, workers._BATCH = 1000, 3
    sys.exit(command.run(["--jobs=2", "--format=json"]))
"""

# Its workers print their process ids, and never finish.
STUCK_PROGRAM = (
    """
import os, time
from jobs_lint.engine.linter import Linter
Linter.check = lambda self, one: (os.write(1, b"%d\\n" % os.getpid()), time.sleep(60))
"""
    + PROGRAM
)
METHODS = ["spawn", "fork", "forkserver"] if sys.platform == "linux" else ["spawn"]


@pytest.fixture(params=METHODS)
def stuck(request, write):
    """A running command, and the id of one of its two workers."""
    for number in range(10):
        write(f"{number}.yaml", job())
    command = [sys.executable, write("main.py", STUCK_PROGRAM), request.param]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        workers = [int(process.stdout.readline()) for _ in range(2)]
        yield process, workers[0]
        process.kill()


@needs_posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_the_command(name, stuck):
    process, _ = stuck
    process.send_signal(signal.Signals[name])
    process.communicate(timeout=30)  # the pipes stay open while any worker lives
    assert process.returncode == -signal.Signals[name]


@needs_posix
def test_killed_worker_is_no_bug(stuck):
    process, worker = stuck
    os.kill(worker, signal.SIGKILL)
    assert process.communicate(timeout=30)[1].startswith("jobs-lint: error: a worker process was killed")
    assert process.returncode == 2


@pytest.mark.parametrize("method", METHODS)
def test_output_is_the_same_in_any_number_of_processes(method, write, run):
    for number in range(10):
        write(f"jobs/{number}.yaml", job("tty: 1", name=f"job-{number}"))
        write(f"services/{number}.yaml", service(job_name=f"job-{number}"))
    write("stream.yaml", "---\n".join([BAD_JOB] * 20))
    write("quiet.yaml", "---\n".join([BAD_JOB] * 20) + "# jobs-lint: ignore-file[pod]\n")
    write(".jobs-lint.yaml", "extend-select: [unbounded-retries]")
    parallel = subprocess.run([sys.executable, write("main.py", PROGRAM), method], capture_output=True, text=True)
    assert (parallel.returncode, parallel.stdout, parallel.stderr) == run("--jobs=1", "--format=json")
    assert parallel.stdout.count("deprecated-label") == 10
