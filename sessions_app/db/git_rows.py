"""Turn the records about Git into tuples of column values for the writer."""

from dataclasses import astuple

from sessions_app.analysis.git.reading import GitRecords
from sessions_app.analysis.git.records import Commit, PullRequest, Worktree
from sessions_app.db.rows import RowValues, field_names
from sessions_app.transcript import Checkout

GIT_COLUMNS = {record.__name__: field_names(record) for record in (Checkout, Commit, PullRequest, Worktree)}


def git_rows(records: GitRecords) -> dict[str, list[RowValues]]:
    """Return the rows by the name of their model, with values in the order of GIT_COLUMNS."""
    return {
        "Checkout": list(map(astuple, records.checkouts)),
        "Commit": list(map(astuple, records.commits)),
        "PullRequest": list(map(astuple, records.pull_requests)),
        "Worktree": list(map(astuple, records.worktrees)),
    }
