"""Whether Codex can be used on this machine, and with which models."""

import time
from typing import NamedTuple

from dshviz.workspace.codex.account import ModelInfo, connect, list_models
from dshviz.workspace.codex.errors import CodexError
from dshviz.workspace.codex.process import CodexProcess
from dshviz.workspace.preferences import codex_command

# Asking starts a process, so a good answer is kept. A bad one is not, because the user is about to fix its cause.
KEEP_SECONDS = 600


class Availability(NamedTuple):
    models: list[ModelInfo]
    error: CodexError | None = None


_last_success: dict[tuple[str, ...], tuple[float, Availability]] = {}


def check_codex() -> Availability:
    command = codex_command()
    checked_at, availability = _last_success.get(tuple(command), (0.0, None))
    if availability and time.monotonic() - checked_at < KEEP_SECONDS:
        return availability
    try:
        with CodexProcess(command) as codex:
            connect(codex)
            availability = Availability(list_models(codex))
    except CodexError as error:
        return Availability([], error)
    _last_success[tuple(command)] = time.monotonic(), availability
    return availability
