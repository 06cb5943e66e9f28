import subprocess
import sys

import pytest

from tests.support import BAD_JOB, job, service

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


@pytest.mark.parametrize("method", ["spawn", "fork"] if sys.platform == "linux" else ["spawn"])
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
