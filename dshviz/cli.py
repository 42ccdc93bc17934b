"""The entry point of `dshviz` and manage.py.

Django is imported inside the functions, because worker processes load this module too and do not need it.
"""

import gc
import io
import os
import sys

from dshviz import __version__

HELP_ARGUMENTS = ("-h", "--help", "help")
VERSION_ARGUMENTS = ("--version", "version")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "dshviz.settings"
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows would otherwise use the system code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")

    program, *arguments = sys.argv
    if arguments and arguments[0] in VERSION_ARGUMENTS:
        print(f"dshviz {__version__}")
    elif len(arguments) == 1 and arguments[0] in HELP_ARGUMENTS:
        from dshviz.help_text import help_text

        print(help_text())
    else:
        _run_command(program, arguments)


def _run_command(program: str, arguments: list[str]) -> None:
    """Run the management command that the arguments name, or `serve` if they name none."""
    # With the default threshold, garbage collection takes a tenth of the start-up time.
    gc.set_threshold(50_000)
    from django.core.management import execute_from_command_line

    if arguments and arguments[0] in HELP_ARGUMENTS:
        arguments[0] = "help"
    elif not arguments or arguments[0].startswith("-"):
        arguments.insert(0, "serve")
    elif arguments[0] == "demo":  # its made-up sessions go into a temporary file, never into a shared database
        os.environ.pop("DSHVIZ_DATABASE_URL", None)
    elif arguments[0] == "push" and os.environ.get("DSHVIZ_SINGLE_USER") != "1":
        # An admin's shell may name the hub's database, but a push reads the member's own store.
        os.environ.pop("DSHVIZ_DATABASE_URL", None)
    execute_from_command_line([program, *arguments])
    # This skips the last garbage collection, which Python would run at exit.
    gc.freeze()
