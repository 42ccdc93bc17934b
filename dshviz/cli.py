"""The `dshviz` command and manage.py. Import workers load this module too, so Django is imported late."""

import io
import os
import sys


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "dshviz.settings"
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows would otherwise use the system code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")

    from django.core.management import execute_from_command_line

    program, *arguments = sys.argv
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments.insert(0, "serve")
    execute_from_command_line([program, *arguments])
