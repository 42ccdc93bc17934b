"""What `dshviz --help` prints: our commands, each by the first sentence of its help, and then Django's."""

from textwrap import fill

import django
from django.core.management import get_commands, load_command_class

APP = "sessions_app"
WIDTH = 100
TEXT = """\
usage: dshviz [COMMAND] [options]

Browse, search and audit the logs of coding agents. Without a command, dshviz serves the site.

commands:
{ours}

dshviz COMMAND --help tells more, and dshviz --version gives the version.
Settings: DSHVIZ_DATA_DIR (the store), DSHVIZ_TOKEN and DSHVIZ_ALLOWED_HOSTS (access from elsewhere).

Django's own commands:
{others}"""


def overview() -> str:
    django.setup()
    commands = dict(sorted(get_commands().items()))
    ours = {name: load_command_class(APP, name).help for name, app in commands.items() if app == APP}
    column = max(map(len, ours)) + 4
    lines = [
        fill(
            help.split(". ")[0].rstrip("."),
            WIDTH,
            initial_indent=f"  {name}".ljust(column),
            subsequent_indent=" " * column,
        )
        for name, help in ours.items()
    ]
    others = ", ".join(name for name in commands if name not in ours)
    return TEXT.format(ours="\n".join(lines), others=fill(others, WIDTH, initial_indent="  ", subsequent_indent="  "))
