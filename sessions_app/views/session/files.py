"""The Files view."""

from sessions_app.queries import files
from sessions_app.queries.events import texts
from sessions_app.queries.scope import window
from sessions_app.views.session.frame import Context, Frame

MOST_LISTED, MOST_DIFFS, DIFF_CHARACTERS = 200, 20, 60_000


def files_view(frame: Frame) -> Context:
    scope, path = frame.scope, frame.request.GET.get("path")
    changed = files.changed_files(scope)
    chosen = next((file for file in changed if file.path == path), None)
    changes = files.changes(scope).select_related("call__turn")
    found = window(
        frame.session, changes.filter(path__in=chosen.spellings) if chosen else changes, frame.place(), MOST_DIFFS
    )
    diffs, size = texts(change.pk for change in found.rows), 0
    for at, change in enumerate(found.rows):
        size += min(len(diffs[change.pk]), DIFF_CHARACTERS // 3)
        if size > DIFF_CHARACTERS and frame.place().until is None:
            found.keep(0, at)
            break
    listed_from = frame.integer("skip") or 0
    return {
        "window": found,
        "diffs": diffs,
        "files": changed,
        "listed": range(listed_from, listed_from + MOST_LISTED),
        "chosen": chosen,
        "others": files.others_that_changed(frame.session, chosen) if chosen else [],
        "attempts": files.attempts(scope),
        "shell_writes": files.shell_writes(scope),
    }
