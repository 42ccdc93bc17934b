"""Run jobs, in worker processes when there is enough to do, and hand their messages to the one writer."""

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
from multiprocessing.connection import wait
from multiprocessing.queues import Queue
from pathlib import Path
from typing import Any

from sessions_app.db.batches import Batch, Done, Job
from sessions_app.ingest.worker.importing import work
from sessions_app.lib.words import Indexer

# Below this many bytes on disk, starting processes costs more than it saves.
WORTH_A_POOL = 3 << 20
MOST_WORKERS = 6
BYTES_AHEAD = 24 << 20  # that a worker may have ready while the writer is busy
Message = tuple[int, Batch | Done]  # with the position of its job


class WorkerDiedError(Exception):
    pass


def run(jobs: list[Job], before_fork: Callable[[], None]) -> Iterator[Message]:
    workers = min(os.cpu_count() or 1, MOST_WORKERS)
    if workers < 2 or sum(job.unread for job in jobs) < WORTH_A_POOL:
        indexer = Indexer()
        return ((position, message) for position, job in enumerate(jobs) for message in work(job, indexer))
    if forks := can_fork():
        before_fork()
    return _run_in_processes(jobs, min(workers, len(jobs)), multiprocessing.get_context("fork" if forks else "spawn"))


def can_fork() -> bool:
    """It spares each worker its start-up, and is safe only on Linux, in a process of one thread."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _run_in_processes(jobs: list[Job], count: int, context: Any) -> Iterator[Message]:
    todo: Queue[tuple[int, Job] | None] = context.Queue()
    todo.cancel_join_thread()
    workers, pipes = [], list[Any]()
    try:
        for _ in range(count):
            # A pipe each, whose other end only the worker holds, shows at once when a worker is killed.
            ours, theirs = context.Pipe()
            with theirs:
                workers.append(context.Process(target=_serve, args=(todo, theirs), daemon=True))
                workers[-1].start()
            pipes.append(ours)
        for item in [*enumerate(jobs), *[None] * count]:
            todo.put(item)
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


def _receive(pipe: Any) -> Message | None:
    """None once the worker has no more jobs."""
    try:
        message: Message | None = pipe.recv()
    except (EOFError, OSError):
        raise WorkerDiedError("An import process was killed, perhaps for lack of memory.") from None
    return message


def _serve(todo: "Queue[tuple[int, Job] | None]", pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # the writer, which all wait for, and a server's pages come first
    gc.set_threshold(200_000)  # parsed JSON has no cycles, and looking for them is slow
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    indexer = Indexer()
    unsent, ahead = deque[tuple[Future[None], int]](), 0
    with ThreadPoolExecutor(1) as sender:
        for position, job in iter(todo.get, None):
            for message in work(job, indexer):
                data = pickle.dumps((position, message), pickle.HIGHEST_PROTOCOL)
                unsent.append((sender.submit(_send, pipe, data), len(data)))
                ahead += len(data)
                while ahead > BYTES_AHEAD:
                    sending, size = unsent.popleft()
                    sending.result()
                    ahead -= size
        sender.submit(_send, pipe, pickle.dumps(None))


def _send(pipe: Any, data: bytes) -> None:
    try:
        pipe.send_bytes(data)
    except Exception:  # the writer is gone, or would be given later batches without this one
        os._exit(1)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
