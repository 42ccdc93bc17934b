"""The progress bar of commands."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sessions_app.ingest.run import ProgressCallback


@contextmanager
def progress_bar(title: str) -> Iterator[ProgressCallback | None]:
    """Show a progress bar, and yield the function that moves it. Yield None if stderr is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress  # imported here because it is slow to load

    columns = (progress.TextColumn(title), progress.BarColumn(), progress.MofNCompleteColumn())
    # Automatic refresh needs a thread, and a process with threads cannot safely fork the import's workers.
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
