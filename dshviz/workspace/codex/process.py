"""One `codex app-server` process, and the JSON lines that go to it and come from it."""

import os
import shutil
import subprocess
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Self

import psutil

from dshviz.workspace.codex.errors import CodexError, Problem, RequestRefusedError
from sessions_app.lib.escapes import printable
from sessions_app.lib.json_values import dump, parse_or_none
from sessions_app.transcript import Json

POLL_SECONDS = 0.04
CALL_TIMEOUT_SECONDS = 60
EXIT_TIMEOUT_SECONDS = 5
CHILD_SCAN_SECONDS = 1
KEPT_ERROR_LINES = 8
METHOD_NOT_FOUND = -32601


class CodexProcess:
    """Use it as a context manager. On leaving, Codex and every program that it started have ended.

    Codex exits when its input closes, so it also ends when the server is killed.
    `while_waiting` is called many times a second during a call, and may raise an exception to give up.
    """

    def __init__(self, command: list[str], while_waiting: Callable[[], None] = lambda: None) -> None:
        self.while_waiting = while_waiting
        self._process = _start(command)
        self._request_ids = count(1)
        self._outgoing: SimpleQueue[Json | None] = SimpleQueue()
        self._incoming: SimpleQueue[Json | None] = SimpleQueue()
        self._held_back: deque[Json] = deque()  # messages that arrived during a call
        self._error_lines: deque[bytes] = deque(maxlen=KEPT_ERROR_LINES)
        self._children: set[psutil.Process] = set()
        self._next_child_scan = 0.0
        # Each pipe has its own thread, so that a Codex that hangs cannot block the caller.
        self._error_reader = Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()
        Thread(target=self._write_messages, daemon=True).start()
        Thread(target=self._read_messages, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._remember_children()
        self._outgoing.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(EXIT_TIMEOUT_SECONDS)
        for child in self._children:
            with suppress(psutil.Error):
                child.kill()
        self._process.kill()
        self._process.wait()

    def call(self, method: str, **params: Any) -> Json:
        """Send a request and return its result."""
        request_id = self.send_request(method, **params)
        deadline = time.monotonic() + CALL_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            self.while_waiting()
            message = self._next_message()
            if message is None:
                continue
            # Codex numbers its own requests too, and only those have a method.
            if "method" in message:
                self._held_back.append(message)
            elif message.get("id") == request_id and "error" in message:
                raise RequestRefusedError(message["error"].get("message", ""))
            elif message.get("id") == request_id:
                return dict(message["result"])
        raise CodexError(Problem.NO_RESPONSE, method)

    def send_request(self, method: str, **params: Any) -> int:
        """Send a request without waiting for its result."""
        request_id = next(self._request_ids)
        self._outgoing.put({"id": request_id, "method": method, "params": params})
        return request_id

    def notify(self, method: str) -> None:
        self._outgoing.put({"method": method})

    def reply(self, request_id: int | str, result: Json) -> None:
        self._outgoing.put({"id": request_id, "result": result})

    def refuse(self, request_id: int | str) -> None:
        self._outgoing.put({"id": request_id, "error": {"code": METHOD_NOT_FOUND, "message": "Not supported"}})

    def receive(self) -> Json | None:
        """Return the next notification or request of Codex, or None if there is none for a moment."""
        if time.monotonic() >= self._next_child_scan:
            self._remember_children()
        message = self._held_back.popleft() if self._held_back else self._next_message()
        return message if message and "method" in message else None

    def _next_message(self) -> Json | None:
        try:
            message = self._incoming.get(timeout=POLL_SECONDS)
        except Empty:
            return None
        if message is None:
            self._error_reader.join(timeout=1)
            raise CodexError(Problem.CRASHED, printable(b"".join(self._error_lines).decode(errors="replace")).strip())
        return message

    def _remember_children(self) -> None:
        """Note the programs that Codex has started, because they cannot be found after it has crashed."""
        self._next_child_scan = time.monotonic() + CHILD_SCAN_SECONDS
        if self._process.poll() is None:
            with suppress(psutil.Error):
                self._children.update(psutil.Process(self._process.pid).children(recursive=True))

    def _write_messages(self) -> None:
        assert self._process.stdin
        # If Codex has died, the reader reports that.
        with suppress(OSError), self._process.stdin as pipe:
            for message in iter(self._outgoing.get, None):
                pipe.write(f"{dump(message)}\n".encode())
                pipe.flush()

    def _read_messages(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for line in pipe:
                message = parse_or_none(line)
                if isinstance(message, dict):
                    self._incoming.put(message)
        self._incoming.put(None)

    def _read_errors(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            for line in pipe:
                self._error_lines.append(line)


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    # On Windows the program is codex.cmd, which Popen does not find by itself.
    program = shutil.which(command[0]) if command else None
    if not program:
        raise CodexError(Problem.MISSING, " ".join(command))
    # The model can read its commands' environment, which must not hold the secrets of this site.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DSHVIZ_")}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen([program, *command[1:]], stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except OSError as error:
        raise CodexError(Problem.MISSING, f"{program}: {error.strerror}") from error
