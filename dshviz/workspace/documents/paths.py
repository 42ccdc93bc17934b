"""The rule for what may be read and written: only Markdown files inside open folders."""

import os
import sys
from pathlib import Path, PurePath, PureWindowsPath

from django.utils.translation import gettext as _

from dshviz.workspace.errors import ForbiddenError
from dshviz.workspace.models import Folder

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx")


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES)


def real_path(path: str | Path) -> Path:
    """Return the path with all links followed. Unlike `Path.resolve`, this does not fail on a loop of links."""
    return Path(os.path.realpath(path))


def path_inside(folder: Folder, relative_path: str) -> Path:
    """Return the real path of something in a folder. Raise ForbiddenError if it leads outside."""
    if not folder.is_open:
        raise ForbiddenError(_("The folder %(path)s is closed. Open it again to go on.") % {"path": folder.path})
    if _is_plain_relative(relative_path):
        path = real_path(Path(folder.path, relative_path))
        if path.is_relative_to(folder.path):
            return path
    raise ForbiddenError(_("%(path)s is not inside the open folder.") % {"path": relative_path})


def markdown_path(folder: Folder, relative_path: str) -> Path:
    """Return the real path of a Markdown file in a folder. The file may be missing."""
    path = path_inside(folder, relative_path)
    if not is_markdown(path.name):
        raise ForbiddenError(_("%(path)s is not a Markdown file. Its name must end in .md.") % {"path": relative_path})
    return path


def has_hidden_part(path: PurePath) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _is_plain_relative(relative_path: str) -> bool:
    # Windows's rules are used on every system, because they know both kinds of slash, and drives too.
    path = PureWindowsPath(relative_path)
    if path.anchor or ".." in path.parts or "\0" in relative_path:
        return False
    # On Windows, a colon names a hidden stream of another file, and a name such as NUL.md is a device.
    return sys.platform != "win32" or not (":" in relative_path or path.is_reserved())
