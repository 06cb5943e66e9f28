"""Spreads a large run over processes. The result is the same for any number of them."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress

from jobs_lint.engine.inputs import Input
from jobs_lint.engine.linter import Linter, Plan
from jobs_lint.errors import JobsLintError
from jobs_lint.results import Result

# Starting processes costs about as much as checking this many bytes.
_WORTH_A_PROCESS = 400_000
_BATCH = 50

Progress = Callable[[int, int], None]

_linter: Linter  # a worker process's own


def run(linter: Linter, inputs: list[Input], jobs: int, progress: Progress = lambda done, total: None) -> Result:
    """`jobs` is the most processes to use, or 0 for one for each core."""
    sizes = [_size(one) for one in inputs]
    processes = max(min(jobs or cores(), sum(sizes) // _WORTH_A_PROCESS), 1)
    batches = list(_batches(inputs, sizes, processes))
    parts = []
    here = (_check_batch(batch, linter) for batch in batches)
    results = _in_processes(linter.plan_for_workers(inputs), batches, processes) if processes > 1 else here
    for done, part in enumerate(results, 1):
        parts.append(part)
        progress(done, len(batches))
    return Result(parts)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _size(one: Input) -> int:
    with suppress(OSError):
        return os.path.getsize(one.path) if one.data is None else len(one.data)
    return 0


def _batches(inputs: list[Input], sizes: list[int], processes: int) -> Iterator[list[Input]]:
    batch: list[Input] = []
    for one, size in zip(inputs, sizes, strict=True):
        if size >= 2 * _WORTH_A_PROCESS:  # a stream of documents is shared out
            shares = min(max(processes, size // (4 * _WORTH_A_PROCESS)), 4 * processes)
            yield from ([one._replace(share=share, shares=shares)] for share in range(shares))
        else:
            batch.append(one)
        if len(batch) == _BATCH:
            yield batch
            batch = []
    yield batch


def _in_processes(plan: Plan, batches: list[list[Input]], processes: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(plan,))
    try:
        yield from pool.map(_check_batch, batches)
    except BrokenExecutor:
        raise JobsLintError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from None
    except BaseException:
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(plan: Plan) -> None:
    import threading

    global _linter
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _linter = Linter(plan)
    tune_process()


def _end_with_parent() -> None:
    """A parent that is killed, as by a CI time-out, cannot stop its workers."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _check_batch(batch: list[Input], linter: Linter | None = None) -> Result:
    return Result(map((linter or _linter).check, batch))


def tune_process() -> None:
    """Settings for a process that does nothing but lint."""
    # By default the collector would scan every tree several times while it is built.
    gc.freeze()
    gc.set_threshold(10_000, 20, 20)
    gc.enable()
