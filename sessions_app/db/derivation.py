"""The version of the code that derives sessions from their raw lines. It is a hash, so nobody has to raise it."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE_DIR = Path(__file__).parents[1]
# Imports point one way, so these layers hold all the code that an import can run.
DERIVING_FOLDERS = ("lib", "recorder", "agents", "analysis", "db", "ingest")


@cache
def derivation_version() -> str:
    """Return the version of this process's code. Sessions that another version derived are derived again."""
    return hash_deriving_code(PACKAGE_DIR)


def hash_deriving_code(package: Path) -> str:
    """Return a hash of the modules that decide what is derived. It does not depend on where they are installed."""
    modules = [package / "transcript.py"]
    for folder in DERIVING_FOLDERS:
        modules += sorted((package / folder).rglob("*.py"), key=Path.as_posix)
    digest = hashlib.sha256()
    for module in modules:
        digest.update(module.read_bytes())
    return digest.hexdigest()[:16]
