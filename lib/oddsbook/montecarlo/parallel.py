"""A run cut into chunks of fixed size, each with its own random stream.

Chunk `i` always draws from child `i` of the seed, so neither the number of workers nor the order in which
they finish can change the result.
"""

import os
import pickle
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from functools import partial, reduce
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from numpy.random import SeedSequence

from oddsbook._support.progress import Progress
from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.limits import MAX_TRIALS, MAX_WORKERS
from oddsbook.montecarlo.calling_off import call_off, checkpoint, current_run

T = TypeVar("T")
_Submit = Callable[[range], Any]

TASK_SECONDS = 0.5
_POLL_SECONDS = 0.1
_STAGE_GROWTH = 8


def checked_trials(trials: object) -> int:
    """Return the number of trials as an `int`. A float such as 1e6 passes if it is whole."""
    if isinstance(trials, float) and trials.is_integer():
        trials = int(trials)
    return whole(trials, "the number of trials", low=1, high=MAX_TRIALS)


def checked_seed(seed: int | None) -> int:
    """Return the seed, or a fresh one for None."""
    return secrets.randbits(63) if seed is None else whole(seed, "the seed", low=0)


def power_of_two(limit: float) -> int:
    """Return the largest power of two that is at most `limit`, and at least 1: a size for a chunk."""
    return 1 << (max(int(limit), 1).bit_length() - 1)


# The chunks, and where they are played: this thread, an Executor, a Dask cluster.


@dataclass(frozen=True)
class _Job(Generic[T]):
    work: Callable[[SeedSequence, int], T]
    merge: Callable[[T, T], T]
    chunks: range
    """The first trial of each chunk."""
    seed: int
    name: str

    def play(self, first: int) -> T:
        checkpoint()
        size = self.chunks.step
        stream = SeedSequence(self.seed, spawn_key=(first // size,))
        return self.work(stream, min(size, self.chunks.stop - first))


def _task(job: _Job[T], chunks: range) -> tuple[T, float]:
    """Play some chunks in a row. Return their fold and the seconds that each took."""
    started = time.perf_counter()
    token = current_run.set(job.name)
    try:
        return reduce(job.merge, map(job.play, chunks)), (time.perf_counter() - started) / len(chunks)
    finally:
        current_run.reset(token)


def _sent(convert: Callable[[Any], Any], job: object) -> Any:
    try:
        return convert(job)
    except (pickle.PicklingError, AttributeError, TypeError, ImportError) as error:
        raise OddsbookError(
            f"this work cannot be sent to other processes: {error}. Define the function with def at the top "
            "of a module, not in a notebook, or use a Dask Client, which can send any function."
        ) from None


def _unpacked_task(job: bytes, chunks: range) -> tuple[Any, float]:
    """A spawned process cannot find a notebook's function. Unpacked here, that does not break the pool."""
    return _task(_sent(pickle.loads, job), chunks)


def _in_this_thread(job: _Job[T], chunks: range) -> futures.Future[tuple[T, float]]:
    future: futures.Future[tuple[T, float]] = futures.Future()
    future.set_result(_task(job, chunks))
    return future


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _crew(job: _Job[T], workers: int | None, executor: Any) -> Iterator[tuple[_Submit, int]]:
    """Yield what submits a task, and how many to have out: one in play and one waiting for each worker.

    At the end, what was set up here is released. The caller's executor stays open.
    """
    if executor is None and (threads := min(workers or _cores(), len(job.chunks))) == 1:
        yield partial(_in_this_thread, job), 1
    elif executor is None:
        pool: Any = futures.ThreadPoolExecutor(threads, thread_name_prefix="oddsbook")
        try:
            yield partial(pool.submit, _task, job), 2 * threads
        finally:
            pool.shutdown(wait=False)
    elif isinstance(executor, futures.Executor):
        size = workers or getattr(executor, "_max_workers", None) or _cores()
        try:
            if isinstance(executor, futures.ProcessPoolExecutor):
                packed = _sent(pickle.dumps, job)
                yield lambda chunks: executor.submit(_unpacked_task, packed, chunks), 2 * size
            else:
                yield lambda chunks: executor.submit(_task, job, chunks), 2 * size
        except futures.BrokenExecutor as error:
            raise OddsbookError(
                "a worker of this executor has died. Where processes are spawned, as on Windows and macOS, a "
                'script must start its pool under if __name__ == "__main__". Then make a new pool.'
            ) from error
    elif "distributed" in sys.modules and isinstance(executor, sys.modules["distributed"].Client):
        # The job travels once. As a task, unlike scattered data, it survives the loss of its worker.
        sent = executor.submit(copy, job, pure=False)
        size = workers or sum(executor.nthreads().values()) or _cores()
        try:
            yield partial(executor.submit, _task, sent, pure=False), 2 * size
        except BaseException:
            with suppress(OSError, RuntimeError):  # The cluster may be what failed.
                executor.run(call_off, job.name, on_error="ignore")
            raise
        finally:
            sent.release()
    else:
        raise OddsbookError(
            f"the executor must be a concurrent.futures.Executor or a Dask Client, not {quoted(executor)}. "
            "For a number of threads, use workers=."
        )


def _deal(job: _Job[T], chunks: range, submit: _Submit, window: int, bar: Any, fold: Any) -> T:
    """Play `chunks` with at most `window` tasks out at once, and merge them into the `fold` so far, or None.

    Quick chunks go out several to a task, so that a scheduler's cost for each task stays small. If the run
    ends early, the tasks that wait are cancelled and those in play are stopped.
    """
    pending: dict[Any, int] = {}  # The trials in each task that is out.
    finished: SimpleQueue[Any] = SimpleQueue()
    batch = 1
    try:
        while chunks or pending:
            while chunks and len(pending) < window:
                # Tasks shrink towards the end, so that the workers finish together.
                size = max(1, min(batch, len(chunks) // (2 * window)))
                task = chunks[:size]
                chunks = chunks[size:]
                future = submit(task)
                pending[future] = min(task.stop, job.chunks.stop) - task.start
                future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=_POLL_SECONDS)  # Windows cannot interrupt an endless wait.
            except Empty:
                bar.update(0)
                continue
            result, seconds = future.result()
            bar.update(pending.pop(future))
            batch = max(1, min(4 * batch, int(TASK_SECONDS / max(seconds, 1e-6))))
            fold = result if fold is None else job.merge(fold, result)
    except BaseException:
        call_off(job.name)
        with suppress(OSError, RuntimeError):
            for future in pending:
                future.cancel()
        raise
    return fold


def run_chunks(
    work: Callable[[SeedSequence, int], T],
    trials: int,
    *,
    seed: int,
    chunk_size: int,
    merge: Callable[[T, T], T],
    workers: int | None = None,
    executor: object = None,
    label: str = "",
    unit: str = "trials",
    until: Callable[[T], object] | None = None,
) -> T:
    """Call `work(seed_sequence, n)` for each chunk of `trials`, and return the results folded with `merge`.

    `merge` must give the same result in any order and grouping, which sums of floats do not. For processes or
    a cluster, it and `work` must be picklable. `until` sees the fold after fixed numbers of chunks, and ends
    the run early by returning true. The caller checks `trials` and `seed`.

    >>> import operator
    >>> run_chunks(lambda seed, n: n, 10**6, seed=1, chunk_size=4096, merge=operator.add)
    1000000
    """
    chunks = range(0, trials, chunk_size)
    job = _Job(work, merge, chunks, seed, secrets.token_hex(8))
    workers = None if workers is None else whole(workers, "the number of workers", low=1, high=MAX_WORKERS)
    with _crew(job, workers, executor) as crew, Progress(None if until else trials, label, unit) as bar:
        fold: Any = None
        done = 0
        while done < len(chunks):
            end = done + 1 + done // _STAGE_GROWTH if until else len(chunks)
            fold = _deal(job, chunks[done:end], *crew, bar, fold)
            if until and until(fold):
                break
            done = end
    return fold
