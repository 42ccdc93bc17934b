"""Tie sessions to their parents, whichever arrived first."""

from functools import cache

from django.db import transaction
from django.db.models import F, Q

from sessions_app.db.sqlite import writer
from sessions_app.models import Session, ToolCall
from sessions_app.recorder.events import preview
from sessions_app.recorder.titles import plain_words
from sessions_app.transcript import Relation, ToolKind


def link_sessions() -> None:
    """Look at every child that has a loose end, which also finishes what an interrupted import left."""
    loose = Q(parent=None) | Q(relation=Relation.SUBAGENT, spawned_by=None) | ~Q(parent__key=F("parent_key"))
    children = Session.objects.filter(loose, parent_key__gt="", parent_key__in=Session.objects.values("key"))
    needed = ("source", "key", "parent_key", "relation", "parent", "spawned_by", "own_from", "event_count")
    if not (waiting := list(children.order_by("started_at").only(*needed, "spawn_key", "first_prompt", "started_at"))):
        return
    named = Session.objects.filter(key__in=children.values("parent_key")).only(*needed)
    parents = {(parent.source, parent.key): parent for parent in named}
    lineage = dict(Session.objects.exclude(parent=None).values_list("pk", "parent"))
    delegations = cache(lambda parent: list(ToolCall.own(parent).filter(kind=ToolKind.DELEGATE)))
    with transaction.atomic():
        for child in waiting:
            parent = parents.get((child.source, child.parent_key))
            if parent and not _descends_from(parent.pk, child.pk, lineage):
                spawned = child.relation == Relation.SUBAGENT
                call = _starting_call(parent, child, delegations(parent)) if spawned else None
                if (parent.pk, call) != (child.parent_id, child.spawned_by_id):
                    writer.update_session(child.pk, parent_id=parent.pk, spawned_by_id=call, audit_due=True)
                    lineage[child.pk] = parent.pk


def unlink(session_id: int) -> None:
    """Event numbers change when a session is derived anew, so links to and from it are made again."""
    Session.objects.filter(parent_id=session_id).update(spawned_by=None)
    Session.objects.filter(pk=session_id).update(parent=None, spawned_by=None)


def _descends_from(session: int | None, ancestor: int, parents: dict[int, int | None]) -> bool:
    while session and session != ancestor:
        session = parents.get(session)
    return session is not None


def _starting_call(parent: Session, child: Session, calls: list[ToolCall]) -> int | None:
    for call in calls:
        if call.child_key == child.key or (child.spawn_key and child.spawn_key in (call.key, call.child_key)):
            return call.pk
    # Without ids, the words must match. Of several like calls, the last before the child began is the one.
    names = {child.spawn_key, child.first_prompt} - {""}
    alike = [call for call in calls if not call.child_key and _task_names(call.subject) & names]
    taken = set(parent.children.exclude(pk=child.pk).values_list("spawned_by_id", flat=True)) if alike[1:] else ()
    free = [call for call in alike if call.pk not in taken] or alike
    earlier = [call for call in free if (call.started_at or 0) <= child.started_at]
    return earlier[-1].pk if earlier else free[0].pk if free else None


def _task_names(subject: str) -> set[str]:
    """A call that starts several subagents has one task on each line."""
    tasks = (subject, *subject.split("\n"))
    return {subject, *map(preview, tasks), *(preview(plain_words(task)) for task in tasks)}
