"""A small store that release a32d39d wrote, and the script that made it.

python -m tests.db.released_store PATH/TO/THAT/RELEASE/manage.py
"""

import lzma
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

PACKED_STORE = Path(__file__).with_name("released_store.sqlite3.xz")
PREFERENCES = """
from sessions_app.models import Price, Session, UserRule
Session.objects.filter(key="ponds").update(starred=True, name="池塘 survey")
Price.objects.create(model="pond-model", input=1, output=2)
UserRule.objects.create(key="drain", sort="command", text="Drains a pond", pattern="^drain", enabled=True)
"""


def unpack(target):
    target.write_bytes(lzma.decompress(PACKED_STORE.read_bytes()))


def _write_logs(home):
    from sessions_app.demo.builder import DshLog, bash
    from tests.agents.claude_logs import ClaudeLog

    calls = bash("drain north", "empty"), bash("pytest", "1 failed, 2 passed in 0.1s", 1)
    DshLog("ponds").exchange("Count the herons", *calls, answer="All tests pass.").save(home)
    DshLog("dropped").exchange("Never mind").save(home)
    # That release made an event of each of these lines. Later readers make none, so the numbers after them differ.
    log = ClaudeLog("reeds").prompt("Cut the reeds").line("bridge-session").line("bridge-session")
    log.bash("ls reeds", "tall short").say("They are cut.").end().exchange("Stack them", "They are stacked.").save(home)


def _make(manage_py):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        _write_logs(home)
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "DSHVIZ_DATA_DIR": str(home / "data")}
        for arguments in (["ingest"], ["forget", "dropped", "--yes"], ["shell", "-c", PREFERENCES]):
            subprocess.run([sys.executable, manage_py, *arguments], env=environment, check=True)
        store = home / "data/dshviz.sqlite3"
        with closing(sqlite3.connect(store, isolation_level=None)) as db:
            for table in ("session", "folder", "sourcefile"):
                db.execute(f"UPDATE sessions_app_{table} SET path = replace(path, ?, '/home/dev')", (str(home),))
            db.execute("VACUUM")
        PACKED_STORE.write_bytes(lzma.compress(store.read_bytes()))


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "dshviz.settings"
    django.setup()
    _make(sys.argv[1])
