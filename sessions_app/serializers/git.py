"""The JSON for commits and pull requests."""

from typing_extensions import TypedDict

from sessions_app.analysis.git.records import CommitKind
from sessions_app.formatting.links import event_url
from sessions_app.models import Commit, PullRequest, Session
from sessions_app.queries.git import branches_of, load_git_work
from sessions_app.serializers.common import WithOwner, iso_time, owner_out


class CommitOut(WithOwner):
    """`event` is the call that made the commit, in the session `session_id`, which may be a subagent."""

    hash: str | None  # as long as Git printed it
    message: str | None  # its first line
    branch: str | None
    kind: CommitKind
    time: str | None
    session_id: str
    source: str
    parent_id: str | None
    event: int
    link: str


class PullRequestOut(WithOwner):
    url: str
    number: int
    title: str | None
    time: str | None
    session_id: str
    source: str
    event: int
    link: str


class GitOut(TypedDict):
    """A session's work with that of its subagents, oldest first."""

    branches: list[str]
    commits: list[CommitOut]
    pull_requests: list[PullRequestOut]


def git_out(session: Session) -> GitOut:
    work = load_git_work(session)
    return GitOut(
        branches=branches_of(session),
        commits=[commit_out(commit.row) for commit in work.commits],
        pull_requests=[_pull_request_out(pull_request.row) for pull_request in work.pull_requests],
    )


def commit_out(commit: Commit) -> CommitOut:
    session = commit.session
    return CommitOut(
        hash=commit.hash or None,
        message=commit.message or None,
        branch=commit.branch or None,
        kind=CommitKind(commit.kind),
        time=iso_time(commit.time),
        session_id=session.key,
        source=session.source,
        **owner_out(session),
        parent_id=session.parent_key or None,
        event=commit.event_number,
        link=event_url(session, commit.event_number),
    )


def _pull_request_out(pull_request: PullRequest) -> PullRequestOut:
    session = pull_request.session
    return PullRequestOut(
        url=pull_request.url,
        number=pull_request.number,
        title=pull_request.title or None,
        time=iso_time(pull_request.time),
        session_id=session.key,
        source=session.source,
        **owner_out(session),
        event=pull_request.event_number,
        link=event_url(session, pull_request.event_number),
    )
