"""Save a reader's state between imports, so that a log that grows is read only from where it ended."""

import hashlib
import io
import pickle
import socket
import sys
from enum import Enum
from typing import Any

from sessions_app.db.derivation import PACKAGE_DIR, derivation_version
from sessions_app.ingest.worker.feeder import LineFeeder
from sessions_app.lib.compression import compress, decompress

ALLOWED_MODULES = ("sessions_app.agents.", "sessions_app.recorder.", "sessions_app.transcript", LineFeeder.__module__)


def dump_state(feeder: LineFeeder) -> bytes:
    """Return the feeder and its reader, pickled and compressed. The result is empty if they cannot be pickled."""
    pickled = io.BytesIO()
    try:
        _Pickler(pickled, pickle.HIGHEST_PROTOCOL).dump(feeder)
    except RecursionError:  # the reader holds a deeply nested value, so the next import starts at the first line
        return b""
    return _installation_tag() + compress(pickled.getvalue())


def load_state(state: bytes, version: str) -> LineFeeder | None:
    """Return the saved feeder, or None if the state is empty, damaged or from other code or another installation."""
    tag = _installation_tag()
    if not state.startswith(tag):
        return None
    try:
        feeder = _SafeUnpickler(io.BytesIO(decompress(state.removeprefix(tag)))).load()
    except Exception:  # the state only saves time, so after any error we can start at the first line
        return None
    return feeder if isinstance(feeder, LineFeeder) and feeder.version == version else None


def _installation_tag() -> bytes:
    """Return the bytes that begin each state that this code saves here. Any other state is never unpickled."""
    installation = (derivation_version(), sys.version, PACKAGE_DIR, socket.gethostname())
    return hashlib.sha256(ascii(installation).encode()).digest()[:8]


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Save an enum by its value. Early Python 3.11 saves a call of `getattr`, which is not safe to load."""
        return (type(value), (value.value,)) if isinstance(value, Enum) else NotImplemented


class _SafeUnpickler(pickle.Unpickler):
    """Loads only dshviz's own classes. A store can be someone else's backup, so its pickles must run no other code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(ALLOWED_MODULES):
            found = super().find_class(module, name)
            is_defined_there = isinstance(found, type) and found.__module__ == module
            if is_defined_there:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a checkpoint")
