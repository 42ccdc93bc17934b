"""Teardowns of things that were only set up for a test, or that come back by themselves."""

import re
from collections.abc import Sequence

from sessions_app.analysis.audit.routine.databases import SCRATCH_NAME
from sessions_app.analysis.audit.routine.paths import is_temporary
from sessions_app.analysis.shell.launchers import after_options
from sessions_app.analysis.shell.parsing import Command
from sessions_app.analysis.shell.verbs import VALUED_OPTIONS, verb_first

# A cluster starts these again, and they keep no data.
RESTARTED = re.compile(r"(?:pods?|po|jobs?)(?:/.*)?")


def is_routine(command: Command, earlier: Sequence[Command]) -> bool:
    """Return whether a teardown takes only pods, jobs, things with a scratch name, or containers of a temp folder."""
    if is_temporary(command.folder) and command.program in ("docker", "docker-compose", "podman"):
        return True
    if command.program in ("kubectl", "oc"):
        resource = after_options(verb_first(command.expanded)[2:], VALUED_OPTIONS["kubectl"])
        if resource and RESTARTED.fullmatch(resource[0]):
            return True
    # The input of `dd` is not what it overwrites.
    return any(SCRATCH_NAME.search(word) for word in command.expanded[1:] if not word.startswith("if="))
