import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import connections

from sessions_app.agents import usual_folders
from sessions_app.demo.sessions import demo_logs
from sessions_app.ingest.folders import add_folders
from sessions_app.ingest.run import ingest
from sessions_app.management.commands import serve
from sessions_app.models import Folder, now_ms


class Command(serve.Command):
    help = "Serve a few made-up sessions from a temporary store. Your own logs and store are left alone."

    def execute(self, *args: Any, **options: Any) -> str | None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # a normal exit removes the temporary folder
        with TemporaryDirectory(prefix="dshviz-demo-", ignore_cleanup_errors=True) as folder:
            settings.DATA_DIR = Path(folder)
            for database in connections.settings.values():
                database["NAME"] = settings.DATA_DIR / Path(database["NAME"]).name
            try:
                return super().execute(*args, **options)
            finally:
                connections.close_all()

    def handle(self, *args: Any, **options: Any) -> None:
        # The agents' usual folders are marked as dropped, so that a rescan cannot bring real logs into the demo.
        Folder.objects.bulk_create(Folder(path=path, dropped=True) for path in usual_folders())
        home = settings.DATA_DIR / "home"
        self.write_logs(home)
        ingest(add_folders([home]))
        super().handle(*args, **{**options, "no_watch": True})

    def write_logs(self, home: Path) -> None:
        for log in demo_logs(now_ms()):
            log.save(home)
