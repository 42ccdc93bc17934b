"""Commits and pull requests in words."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.analysis.git.records import CommitKind
from sessions_app.models import Commit, PullRequest
from sessions_app.queries.git import GitWork

SHORT_HASH_LENGTH = 10


def short_hash(commit: Commit) -> str:
    return commit.hash[:SHORT_HASH_LENGTH]


def kind_label(commit: Commit) -> str:
    """Return the Git command that made the commit, or "" for a plain one. Users know these words untranslated."""
    return "" if commit.kind == CommitKind.COMMIT else commit.kind


def commit_text(commit: Commit) -> str:
    """Return a text such as "1a2b3c4 Round the total (amend, main)"."""
    notes = ", ".join(filter(None, (kind_label(commit), commit.branch)))
    message = commit.message or _("No message was recorded")
    return " ".join(filter(None, (short_hash(commit), message, f"({notes})" if notes else "")))


def pull_request_name(pull_request: PullRequest) -> str:
    return _("Pull request #%(number)s") % {"number": pull_request.number}


def work_lines(work: GitWork) -> list[str]:
    """Return a line for each pull request, and then for each commit."""
    pull_requests = [f"{each.row.url} {each.row.title}".rstrip() for each in work.pull_requests]
    return [*pull_requests, *(commit_text(each.row) for each in work.commits)]


def work_facts(work: GitWork) -> list[str]:
    """Return short texts for a prompt's line of facts, such as "2 commits"."""
    count = len(work.commits)
    commits = [ngettext("%(num)s commit", "%(num)s commits", count) % {"num": count}] if count else []
    return [*commits, *(pull_request_name(each.row) for each in work.pull_requests)]
