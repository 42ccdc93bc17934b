"""The workspace's settings, with their defaults."""

import shlex
import sys
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _

from dshviz.workspace.codex.threads import Permissions
from dshviz.workspace.models import Preferences

SELECTABLE_PERMISSIONS = (Permissions.ASK, Permissions.AUTO_REVIEW, Permissions.FULL_ACCESS, Permissions.CONFIG)


class QuickAction(NamedTuple):
    name: str
    prompt: str


def codex_command() -> list[str]:
    # A Windows path has backslashes, which must not be read as escapes.
    command = settings.CODEX_COMMAND
    return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)


def load_preferences() -> Preferences:
    # A misspelt mode must never give more than the default.
    is_known = settings.CODEX_PERMISSIONS in SELECTABLE_PERMISSIONS
    permissions = settings.CODEX_PERMISSIONS if is_known else Permissions.ASK
    defaults = Preferences(pk=1, model=settings.CODEX_MODEL, effort=settings.CODEX_EFFORT, permissions=permissions)
    return Preferences.objects.first() or defaults


def quick_actions() -> list[QuickAction]:
    saved = load_preferences().quick_actions
    return built_in_actions() if saved is None else [QuickAction(*action) for action in saved]


def built_in_actions() -> list[QuickAction]:
    """Return the first quick actions. They follow the viewer's language until the user changes one."""
    return [
        QuickAction(
            _("Diverge"), _("Suggest three to five clearly different approaches, with the trade-offs of each.")
        ),
        QuickAction(
            _("Review"), _("Review this critically: list the gaps, contradictions and risks, the worst first.")
        ),
        QuickAction(
            _("Converge"), _("Recommend one option from this discussion, say why, and list what is still open.")
        ),
        QuickAction(
            _("Make tasks"), _("Turn the conclusions into small tasks, each with a condition for accepting it.")
        ),
    ]
