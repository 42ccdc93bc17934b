"""The text that `dshviz --help` prints."""

from textwrap import fill

import django
from django.core.management import get_commands, load_command_class

OUR_APPS = ("sessions_app", "dshviz.workspace", "dshviz.hub")
WIDTH = 100
TEXT = """\
usage: dshviz [COMMAND] [options]

Browse, search and audit the logs of coding agents. Without a command, dshviz serves the site.

commands:
{ours}

dshviz COMMAND --help tells more, and dshviz --version gives the version.
Settings: DSHVIZ_DATA_DIR (the store), DSHVIZ_DATABASE_URL (a team hub),
DSHVIZ_TOKEN and DSHVIZ_ALLOWED_HOSTS (access from elsewhere).

Django's own commands:
{others}"""


def help_text() -> str:
    """Return a list of dshviz's commands, each with the first sentence of its help, and then the names of Django's."""
    django.setup()
    app_by_command = dict(sorted(get_commands().items()))
    ours = [name for name, app in app_by_command.items() if app in OUR_APPS]
    others = [name for name, app in app_by_command.items() if app not in OUR_APPS]
    indent = max(map(len, ours)) + 4
    return TEXT.format(
        ours="\n".join(_describe_command(name, indent) for name in ours),
        others=fill(", ".join(others), WIDTH, initial_indent="  ", subsequent_indent="  "),
    )


def _describe_command(name: str, indent: int) -> str:
    first_sentence = load_command_class(get_commands()[name], name).help.split(". ")[0].rstrip(".")
    return fill(first_sentence, WIDTH, initial_indent=f"  {name}".ljust(indent), subsequent_indent=" " * indent)
