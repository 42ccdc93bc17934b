"""Which folders imports look at."""

import os
from collections.abc import Iterable
from pathlib import Path

from sessions_app.agents import usual_folders
from sessions_app.db.changes import change_sessions
from sessions_app.db.sqlite.database import writer_lock
from sessions_app.models import Folder, Session


def followed_folders(source: str = "") -> list[Folder]:
    """The agents' usual folders and all that were given before, less those that the user dropped."""
    known = {folder.path: folder for folder in Folder.objects.order_by("given", "pk")}
    for path, name in usual_folders().items():
        if path not in known and os.path.exists(path):  # noqa: PTH110 (Path raises where it may not look)
            known[path] = Folder.objects.get_or_create(path=path, defaults={"source": name})[0]
    return [folder for folder in known.values() if not folder.dropped and (not source or folder.source in ("", source))]


def given_folders(paths: Iterable[Path], source: str = "", machine: str | None = None) -> list[Folder]:
    folders, usual = [], usual_folders()
    for path in (str(path.resolve()) for path in paths):
        values = {"source": source or usual.get(path, ""), "given": path not in usual, "dropped": False}
        named = {} if machine is None else {"machine": machine}
        folders.append(Folder.objects.update_or_create(path=path, defaults={**values, **named})[0])
        if machine is not None:  # sessions imported before the folder had this name get it too
            earlier = Session.objects.filter(path__in=folders[-1].files.values("path"))
            change_sessions(earlier.exclude(machine=machine), machine=machine)
    return folders


def drop_folder(path: Path) -> bool:
    """False if imports do not look at it. Its row stays, or an agent's usual folder would come back."""
    name = str(path.resolve())
    with writer_lock():
        if name in usual_folders():
            Folder.objects.get_or_create(path=name, defaults={"source": usual_folders()[name]})
        if folder := Folder.objects.filter(path=name).first():
            Folder.objects.filter(pk=folder.pk).update(dropped=True)
            folder.files.all().delete()
    return folder is not None
