"""Save a reader's state between imports, so that a log that grows is read only from where it ended."""

import io
import pickle
from typing import Any

from sessions_app.ingest.worker.feeder import LineFeeder
from sessions_app.lib.compression import compress, decompress

ALLOWED_MODULES = ("sessions_app.agents.", "sessions_app.recorder.", "sessions_app.transcript", LineFeeder.__module__)


def dump_state(feeder: LineFeeder) -> bytes:
    """Return the feeder and its reader, pickled and compressed. The result is empty if they cannot be pickled."""
    try:
        return compress(pickle.dumps(feeder, pickle.HIGHEST_PROTOCOL))
    except RecursionError:  # the reader holds a deeply nested value, so the next import starts at the first line
        return b""


def load_state(state: bytes, version: str) -> LineFeeder | None:
    """Return the saved feeder, or None if the state is empty, damaged or from another version of the code."""
    if not state:
        return None
    try:
        feeder = _SafeUnpickler(io.BytesIO(decompress(state))).load()
    except Exception:  # the state only saves time, so after any error we can start at the first line
        return None
    return feeder if isinstance(feeder, LineFeeder) and feeder.version == version else None


class _SafeUnpickler(pickle.Unpickler):
    """Loads only dshviz's own classes. A store can be someone else's backup, so its pickles must run no other code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(ALLOWED_MODULES):
            found = super().find_class(module, name)
            is_defined_there = isinstance(found, type) and found.__module__ == module
            if is_defined_there:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a checkpoint")
