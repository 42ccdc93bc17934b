"""The `dshviz` command and manage.py. Import workers load this module too, so Django is imported late."""

import gc
import io
import os
import sys

from dshviz import __version__

HELP, VERSION = ("-h", "--help", "help"), ("--version", "version")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "dshviz.settings"
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows would otherwise use the system code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")

    program, *arguments = sys.argv
    if arguments and arguments[0] in VERSION:
        print(f"dshviz {__version__}")
    elif len(arguments) == 1 and arguments[0] in HELP:
        from dshviz.overview import overview

        print(overview())
    else:
        gc.set_threshold(50_000)  # at the default, a tenth of the start-up goes into looking for cycles
        from django.core.management import execute_from_command_line

        if arguments and arguments[0] in HELP:
            arguments[0] = "help"
        elif not arguments or arguments[0].startswith("-"):
            arguments.insert(0, "serve")
        execute_from_command_line([program, *arguments])
        gc.freeze()  # and the exit would look once more
