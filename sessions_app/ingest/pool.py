"""Run jobs in worker processes, and pass their messages to the process that writes."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.queues import Queue
from pathlib import Path
from typing import Any

from sessions_app.analysis.search_words import Indexer
from sessions_app.ingest.jobs import Job, JobMessage
from sessions_app.ingest.worker.importing import run_job

# With fewer bytes to read, starting processes costs more than it saves.
MIN_BYTES_FOR_PROCESSES = 3 << 20
MAX_WORKERS = 6
MAX_UNSENT_BYTES = 24 << 20  # a worker waits when this much is ready and the writer is still busy
# These are loaded when first needed, and compile many patterns. Loading them before a fork does that only once.
SLOW_MODULES = ("sessions_app.analysis.audit.claims.finder", "sessions_app.analysis.masking.masker")


class WorkerDiedError(Exception):
    """A worker process ended before it had finished its jobs."""


def run_jobs(jobs: list[Job], before_fork: Callable[[], None]) -> Iterator[JobMessage]:
    """Return the messages of all jobs. With little to read, or only one processor, the jobs run in this process."""
    worker_count = min(os.cpu_count() or 1, MAX_WORKERS)
    if worker_count < 2 or sum(job.bytes_to_read for job in jobs) < MIN_BYTES_FOR_PROCESSES:
        indexer = Indexer()
        return ((job_index, message) for job_index, job in enumerate(jobs) for message in run_job(job, indexer))
    start_method = "fork" if can_fork() else "spawn"
    if start_method == "fork":
        before_fork()
        for module in SLOW_MODULES:
            import_module(module)
    return _run_in_processes(jobs, min(worker_count, len(jobs)), multiprocessing.get_context(start_method))


def can_fork() -> bool:
    """Return whether this is a process with one thread on Linux. Only then is it safe to fork, which starts faster."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _run_in_processes(jobs: list[Job], worker_count: int, context: Any) -> Iterator[JobMessage]:
    """Start the workers, and yield their messages as they arrive. The workers are stopped however this ends."""
    job_queue: Queue[tuple[int, Job] | None] = context.Queue()
    job_queue.cancel_join_thread()
    workers = []
    pipes: list[Any] = []
    try:
        for _ in range(worker_count):
            # Only the worker keeps its end of the pipe open, so we notice at once when it is killed.
            our_end, worker_end = context.Pipe()
            with worker_end:
                workers.append(context.Process(target=_worker_main, args=(job_queue, worker_end), daemon=True))
                workers[-1].start()
            pipes.append(our_end)
        for numbered_job in enumerate(jobs):
            job_queue.put(numbered_job)
        for _ in workers:
            job_queue.put(None)  # this tells one worker to stop
        while pipes:
            for pipe in wait(pipes):
                if message := _receive(pipe):
                    yield message
                else:
                    pipes.remove(pipe)
    finally:
        for worker in filter(lambda worker: worker.is_alive(), workers):
            worker.terminate()
            worker.join()


def _receive(pipe: Any) -> JobMessage | None:
    """Return a worker's next message, or None when it has finished all its jobs."""
    try:
        message: JobMessage | None = pipe.recv()
    except (EOFError, OSError):
        raise WorkerDiedError("An import process was killed, perhaps for lack of memory.") from None
    return message


def _worker_main(job_queue: "Queue[tuple[int, Job] | None]", pipe: Any) -> None:
    """Run jobs from the queue until it gives None. A thread sends the messages, so that reading does not wait."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # the writer and a server's pages get the processor first
    gc.freeze()  # garbage collection would otherwise read, and so copy, every object that a fork inherits
    gc.set_threshold(200_000)  # parsed JSON has no cycles, and looking for them is slow
    threading.Thread(target=_exit_when_parent_exits, daemon=True).start()
    indexer = Indexer()
    unsent: deque[tuple[Future[None], int]] = deque()
    unsent_bytes = 0
    with ThreadPoolExecutor(1) as sender:
        for job_index, job in iter(job_queue.get, None):
            for message in run_job(job, indexer):
                data = pickle.dumps((job_index, message), pickle.HIGHEST_PROTOCOL)
                unsent.append((sender.submit(_send_or_exit, pipe, data), len(data)))
                unsent_bytes += len(data)
                while unsent_bytes > MAX_UNSENT_BYTES:
                    sending, size = unsent.popleft()
                    sending.result()
                    unsent_bytes -= size
        sender.submit(_send_or_exit, pipe, pickle.dumps(None))


def _send_or_exit(pipe: Any, data: bytes) -> None:
    """Send one message. If that fails, end the process, because later batches are wrong without this one."""
    try:
        pipe.send_bytes(data)
    except Exception:
        os._exit(1)


def _exit_when_parent_exits() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
