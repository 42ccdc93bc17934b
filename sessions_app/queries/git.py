"""Branches, commits and pull requests: those of one session, and those that match a hash or a message."""

import re
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from django.db.models import F, Max, Q, QuerySet
from django.db.models.functions import Coalesce

from sessions_app.db.audit_history import Family, load_families
from sessions_app.models import Checkout, Commit, PullRequest, Session, event_number_of
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import Relation

HASH_PREFIX = re.compile(r"[0-9a-f]{4,64}")
MIN_PRINTED_HASH_LENGTH = 7
MAX_RECENT_CHECKOUTS = 300
Made = TypeVar("Made", Commit, PullRequest)


@dataclass
class Placed(Generic[Made]):
    """A commit or a pull request, with the place at which a session shows it."""

    row: Made
    event_number: int  # its own call, or the call that started the subagent which made it
    by_subagent: bool


@dataclass
class GitWork:
    """What a session and its subagents made, oldest first."""

    commits: list[Placed[Commit]] = field(default_factory=list)
    pull_requests: list[Placed[PullRequest]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.commits or self.pull_requests)

    def during(self, scope: SessionRange) -> "GitWork":
        """Return the part that was made in the time range."""
        if not scope.ranged:
            return self
        return GitWork(
            [each for each in self.commits if scope.includes(each.row.time)],
            [each for each in self.pull_requests if scope.includes(each.row.time)],
        )

    def between(self, first: int, last: int) -> "GitWork":
        """Return the part that is shown from one event number to another."""
        return GitWork(
            [each for each in self.commits if first <= each.event_number <= last],
            [each for each in self.pull_requests if first <= each.event_number <= last],
        )


def load_git_work(session: Session) -> GitWork:
    """Return the commits and pull requests of the session and its subagents, without those that a fork inherited."""
    (family,) = load_families([session])
    return git_work_of_family(family)


def git_work_of_family(family: Family) -> GitWork:
    session = family.session
    member_ids = [member.pk for member in family.members()]

    def placed(model: type[Made]) -> list[Placed[Made]]:
        rows = model.objects.filter(counted=True, session__in=member_ids).select_related("session")
        # As in the audit, a subagent whose starting call is unknown counts for the end of the session.
        return [
            Placed(
                row,
                family.event_number_for(row.call_id) or event_number_of(session.all_ids[1]),
                row.session_id != session.pk,
            )
            for row in rows.order_by(F("time").asc(nulls_first=True), "event", "pk")
        ]

    return GitWork(placed(Commit), placed(PullRequest))


def branches_of(session: Session) -> list[str]:
    """Return the branches that the session was on, in the order of their last use."""
    inherited_until = session.own_ids[0] - 1
    checkouts = Checkout.objects.filter(event__id__range=session.all_ids).values_list("branch")
    rows = list(checkouts.annotate(last=Max("event")).order_by("last"))
    return [branch for branch, last in rows if last > inherited_until or branch == session.branch]


def recent_branches() -> list[str]:
    """Return the branches of the sessions that were imported last, in the order of their names."""
    return sorted(set(Checkout.objects.order_by("-pk").values_list("branch", flat=True)[:MAX_RECENT_CHECKOUTS]))


def branch_q(branch: str) -> Q:
    """Match the sessions that were on this branch at any time, or that committed to it, themselves or by a subagent."""
    checkouts = Checkout.objects.filter(branch=branch)
    commits = Commit.objects.filter(branch=branch, counted=True)
    by_subagents = commits.filter(session__relation=Relation.SUBAGENT)
    return (
        Q(pk__in=checkouts.values("session"))
        | Q(pk__in=commits.values("session"))
        | Q(pk__in=by_subagents.values("session__parent"))
    )


def list_commits(
    query: str, sessions: QuerySet[Session] | None, branch: str | None, cursor: str | None, limit: int
) -> Page[Commit]:
    """Return a page of the commits whose hash starts like the query or whose message holds its words, newest first."""
    commits = Commit.objects.filter(counted=True).annotate(made_at=Coalesce("time", 0))
    if sessions is not None:
        commits = commits.filter(session__in=sessions)
    if branch:
        commits = commits.filter(branch=branch)
    if query.strip():
        in_message = Q(*(Q(message__icontains=word) for word in query.split()))
        commits = commits.filter(in_message | _hash_q(query.strip().lower()))
    if cursor:
        made_at, last_id = decode_cursor(cursor, int, int)
        commits = commits.filter(Q(made_at__lt=made_at) | Q(made_at=made_at, pk__lt=last_id))
    ids = list(commits.order_by("-made_at", "-pk").values_list("made_at", "pk")[: limit + 1])
    by_id = Commit.objects.select_related("session").in_bulk([pk for _, pk in ids[:limit]])
    return Page([by_id[pk] for _, pk in ids[:limit]], encode_cursor(*ids[limit - 1]) if len(ids) > limit else None)


def commits_with_hash(text: str, limit: int = 5) -> list[Commit]:
    """Return the commits that the text names, if it is a short or a full hash."""
    prefix = text.strip().lower()
    if len(prefix) < MIN_PRINTED_HASH_LENGTH or not HASH_PREFIX.fullmatch(prefix):
        return []
    return list(Commit.objects.filter(_hash_q(prefix), counted=True).select_related("session").order_by("time")[:limit])


def _hash_q(prefix: str) -> Q:
    """Match a hash that starts with this one, or is its start: Git prints a short hash, and users paste a full one."""
    if not HASH_PREFIX.fullmatch(prefix):
        return Q(pk__in=[])
    shorter = [prefix[:length] for length in range(MIN_PRINTED_HASH_LENGTH, len(prefix))]
    return Q(hash__range=(prefix, prefix + "g")) | Q(hash__in=shorter)
