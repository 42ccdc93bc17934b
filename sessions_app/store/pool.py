"""Run jobs, in worker processes when there is enough to do, and hand their messages to the one writer."""

import gc
import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Iterator
from multiprocessing.queues import Queue

from sessions_app.store.jobs import Batch, Done, Job
from sessions_app.store.worker import work

# Below this many bytes on disk, starting processes costs more than it saves.
WORTH_A_POOL = 3 << 20
MOST_WORKERS = 6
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
    messages: Queue[Message] = context.Queue(maxsize=2 * count)
    todo.cancel_join_thread()
    workers = [context.Process(target=_serve, args=(todo, messages), daemon=True) for _ in range(count)]
    try:
        for worker in workers:
            worker.start()
        for item in [*enumerate(jobs), *[None] * count]:
            todo.put(item)
        remaining = len(jobs)
        while remaining:
            try:
                message = messages.get(timeout=0.5)
            except queue.Empty:
                if any(worker.exitcode for worker in workers):
                    raise WorkerDiedError("an import process was killed, perhaps for lack of memory") from None
                continue
            remaining -= isinstance(message[1], Done)
            yield message
    finally:
        for worker in filter(lambda worker: worker.is_alive(), workers):
            worker.terminate()
            worker.join()


def _serve(todo: "Queue[tuple[int, Job] | None]", messages: "Queue[Message]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    gc.set_threshold(200_000)  # parsed JSON has no cycles, and collecting it costs a fifth of the time
    sent_words: set[bytes] = set()
    for position, job in iter(todo.get, None):
        for message in work(job, sent_words):
            messages.put((position, message))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
