from pathlib import Path

from django.conf import settings

from dshviz.workspace.demo.story import create_demo_workspace
from sessions_app.management.commands import demo
from sessions_app.models import now_ms


class Command(demo.Command):
    help = "Serve made-up sessions and documents from a temporary folder. Your own logs and data are left alone."

    def write_logs(self, home: Path) -> None:
        super().write_logs(home)
        create_demo_workspace(settings.DATA_DIR / "storefront", home, now_ms())
