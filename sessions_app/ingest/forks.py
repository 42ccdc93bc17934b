"""Find the forks that are known only by the messages they share with another session.

A message belongs to the eldest session that holds it, and the others inherit up to their last such message. What
a session inherits is kept among its facts, so deriving it again needs no other session.
"""

from typing import NamedTuple

from django.db import transaction

from sessions_app.db.batches import SHARED
from sessions_app.db.sqlite.message_keys import Message, messages_of, relatives_of
from sessions_app.models import KeptLog, Session, number_of
from sessions_app.transcript import Json


class Member(NamedTuple):
    id: int
    source: str
    key: str
    parent_key: str
    own_from: int
    facts: Json


def find_forks() -> bool:
    """Compare the sessions that have new messages, and say whether any is now to be derived again."""
    waiting = Session.objects.filter(uncompared=True)
    if not (pending := set(waiting.values_list("pk", flat=True))):
        return False
    with transaction.atomic():
        while pending:
            family = _family(pending.pop())
            pending -= family
            if len(family) > 1:
                _share_out(family)
        waiting.update(uncompared=False)
    return KeptLog.objects.filter(version="").exists()


def _family(session_id: int) -> set[int]:
    family, unvisited = {session_id}, [session_id]
    while unvisited:
        found = relatives_of(unvisited.pop()) - family
        family |= found
        unvisited += found
    return family


def _share_out(family: set[int]) -> None:
    rows = Session.objects.filter(pk__in=family).values_list("pk", *Member._fields[1:-1], "log__facts")
    members = [Member(*row) for row in rows]
    messages = {member.id: messages_of(member.id) for member in members}
    owners: dict[tuple[str, int], str] = {}
    for member in sorted(members, key=lambda member: (_age(messages[member.id]), member.key)):
        held = messages[member.id]
        last = next((message for message in reversed(held) if (member.source, message.digest) in owners), None)
        known = member.facts.get(SHARED)
        if not last:
            # What came from a parent that has since been forgotten stays inherited.
            if known and Session.objects.filter(source=member.source, key=known["parent"]).exists():
                _set_shared(member, None)
        elif known or not member.parent_key or number_of(last.id) >= member.own_from:  # else its own log said as much
            _set_shared(member, {"parent": owners[member.source, last.digest], "until": last.digest})
        for message in held:
            owners.setdefault((member.source, message.digest), member.key)


def _age(messages: list[Message]) -> tuple[int, int, list[int]]:
    """Copies keep their times. So the elder starts first, admits to copying least, or goes its own way first."""
    times = [message.time for message in messages]
    return times[0], max((message.time for message in messages if message.secondhand), default=-1), times


def _set_shared(member: Member, shared: Json | None) -> None:
    if shared != member.facts.get(SHARED):
        KeptLog.objects.filter(pk=member.id).update(facts={**member.facts, SHARED: shared}, version="", state=b"")
