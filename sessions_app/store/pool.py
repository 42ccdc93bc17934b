"""Run jobs, in worker processes when there is enough to do, and hand their messages to the one writer."""

import gc
import multiprocessing
import os
import pickle
import queue
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.queues import Queue
from typing import Any

from sessions_app.store.jobs import Batch, Done, Job
from sessions_app.store.worker import work

# Below this many bytes on disk, starting processes costs more than it saves.
WORTH_A_POOL = 3 << 20
MOST_WORKERS = 6
MESSAGES_AHEAD = 6  # that a worker may have ready while the writer is busy
Message = tuple[int, Batch | Done]  # with the position of its job


class WorkerDiedError(Exception):
    pass


def run(jobs: list[Job]) -> Iterator[Message]:
    workers = min(os.cpu_count() or 1, MOST_WORKERS)
    if workers < 2 or sum(job.size for job in jobs) < WORTH_A_POOL:
        sent_words: set[bytes] = set()
        return ((position, message) for position, job in enumerate(jobs) for message in work(job, sent_words))
    return _run_in_processes(jobs, min(workers, len(jobs)))


def _run_in_processes(jobs: list[Job], count: int) -> Iterator[Message]:
    # Spawn everywhere: it is all that Windows has, and a server's threads make forking unsafe.
    context = multiprocessing.get_context("spawn")
    todo: Queue[tuple[int, Job] | None] = context.Queue()
    todo.cancel_join_thread()
    workers, pipes = [], list[Any]()
    try:
        for _ in range(count):
            # A pipe each, whose other end only the worker holds, shows at once when a worker is killed.
            ours, theirs = context.Pipe(duplex=False)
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
    gc.set_threshold(200_000)  # parsed JSON has no cycles, and looking for them is slow
    ready = queue.Queue[bytes](MESSAGES_AHEAD)
    threading.Thread(target=_send, args=(ready, pipe), daemon=True).start()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    sent_words: set[bytes] = set()
    for position, job in iter(todo.get, None):
        for message in work(job, sent_words):
            ready.put(pickle.dumps((position, message)))
    ready.put(pickle.dumps(None))
    ready.join()


def _send(ready: queue.Queue[bytes], pipe: Any) -> None:
    with suppress(OSError):  # the writer is gone, and this process is about to follow
        while True:
            pipe.send_bytes(ready.get())
            ready.task_done()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
