"""Keep the list of folders that imports search for logs."""

import os
from collections.abc import Iterable
from pathlib import Path

from sessions_app.agents import usual_folders
from sessions_app.db.changes import change_sessions
from sessions_app.db.store import locks
from sessions_app.models import Folder, Session


def followed_folders(source: str = "") -> list[Folder]:
    """Return the folders to search: the agents' usual ones and those that the user added, without dropped ones.

    A usual folder is saved to the store when it is first found on disk. `source` limits the list to one agent.
    """
    by_path = {folder.path: folder for folder in Folder.objects.order_by("given", "pk")}
    for path, name in usual_folders().items():
        if path not in by_path and os.path.exists(path):  # noqa: PTH110 (Path raises an error without permission)
            by_path[path], _ = Folder.objects.get_or_create(path=path, defaults={"source": name})
    folders = [folder for folder in by_path.values() if not folder.dropped]
    return [folder for folder in folders if not source or folder.source in ("", source)]


def add_folders(paths: Iterable[Path], source: str = "", machine: str | None = None) -> list[Folder]:
    """Save the paths that the user named, so that later imports search them too, and return their rows."""
    usual = usual_folders()
    folders = []
    for given_path in paths:
        path = str(given_path.resolve())
        values = {"source": source or usual.get(path, ""), "given": path not in usual, "dropped": False}
        if machine is not None:
            values["machine"] = machine
        folder, _ = Folder.objects.update_or_create(path=path, defaults=values)
        folders.append(folder)
        if machine is not None:  # sessions that were imported earlier get the machine's name too
            imported = Session.objects.filter(path__in=folder.files.values("path"))
            change_sessions(imported.exclude(machine=machine), machine=machine)
    return folders


def drop_folder(path: Path) -> bool:
    """Stop imports from searching a folder. Return False if the folder is not known."""
    full_path = str(path.resolve())
    usual = usual_folders()
    with locks.writer_lock():
        if full_path in usual:
            Folder.objects.get_or_create(path=full_path, defaults={"source": usual[full_path]})
        folder = Folder.objects.filter(path=full_path).first()
        if folder is None:
            return False
        # The row is marked and not deleted, because an agent's usual folder would be added again.
        Folder.objects.filter(pk=folder.pk).update(dropped=True)
        folder.files.all().delete()
    return True
