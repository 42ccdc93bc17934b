"""Link forks and subagents to their parent sessions, in whichever order they were imported."""

from functools import cache

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from sessions_app.db.errors import retry_on_deadlock
from sessions_app.db.sql import writer
from sessions_app.models import Session, ToolCall
from sessions_app.recorder.events import preview
from sessions_app.recorder.titles import plain_words
from sessions_app.transcript import Relation, ToolKind

PARENT_FIELDS = ("source", "key", "parent_key", "relation", "parent", "spawned_by", "own_from", "event_count")
CHILD_FIELDS = (*PARENT_FIELDS, "spawn_key", "first_prompt", "started_at")


@retry_on_deadlock
def link_sessions(sessions: QuerySet[Session]) -> None:
    """Set the parent of each fork and subagent among these, and the call that started each subagent.

    It checks every session whose link is missing or wrong, so it also finishes the work of an interrupted import.
    """
    needs_link = Q(parent=None) | Q(relation=Relation.SUBAGENT, spawned_by=None) | ~Q(parent__key=F("parent_key"))
    named_parent = Session.objects.filter(key=OuterRef("parent_key"), owner=OuterRef("owner"))
    unlinked = sessions.filter(needs_link, Exists(named_parent), parent_key__gt="")
    children = list(unlinked.order_by("started_at", "pk").only("owner", *CHILD_FIELDS))
    if not children:
        return
    parents = sessions.filter(key__in=unlinked.values("parent_key")).only("owner", *PARENT_FIELDS)
    parents_by_key = {(parent.owner, parent.source, parent.key): parent for parent in parents}
    parent_ids = dict(sessions.exclude(parent=None).values_list("pk", "parent"))
    load_calls_once = cache(_load_delegating_calls)  # one parent can have hundreds of subagents
    with transaction.atomic():
        for child in children:
            parent = parents_by_key.get((child.owner, child.source, child.parent_key))
            if parent is None or _is_same_or_descendant(parent.pk, child.pk, parent_ids):  # that would make a cycle
                continue
            call_id = None
            if child.relation == Relation.SUBAGENT:
                call_id = _find_starting_call(parent, child, load_calls_once(parent))
            if (parent.pk, call_id) != (child.parent_id, child.spawned_by_id):
                writer.update_session(child.pk, parent_id=parent.pk, spawned_by_id=call_id, audit_due=True)
                parent_ids[child.pk] = parent.pk


def unlink_session(session_id: int) -> None:
    """Clear a session's link to its parent, and its subagents' links to its calls.

    Event numbers can change when a session is derived again, so `link_sessions` has to find these links again.
    """
    Session.objects.filter(parent_id=session_id).update(spawned_by=None)
    Session.objects.filter(pk=session_id).update(parent=None, spawned_by=None)


def _load_delegating_calls(parent: Session) -> list[ToolCall]:
    return list(ToolCall.own(parent).filter(kind=ToolKind.DELEGATE))


def _is_same_or_descendant(session_id: int | None, ancestor_id: int, parent_ids: dict[int, int | None]) -> bool:
    while session_id and session_id != ancestor_id:
        session_id = parent_ids.get(session_id)
    return session_id is not None


def _find_starting_call(parent: Session, child: Session, calls: list[ToolCall]) -> int | None:
    """Return the id of the parent's call that started a subagent. It is found by key, or else by the task's text."""
    for call in calls:
        if call.child_key == child.key or (child.spawn_key and child.spawn_key in (call.key, call.child_key)):
            return call.pk
    child_tasks = {child.spawn_key, child.first_prompt} - {""}
    matching = [call for call in calls if not call.child_key and _task_texts(call.subject) & child_tasks]
    if not matching:
        return None
    if len(matching) > 1:
        used_ids = set(parent.children.exclude(pk=child.pk).values_list("spawned_by_id", flat=True))
        matching = [call for call in matching if call.pk not in used_ids] or matching
    # Among calls with the same task, take the last one before the subagent started.
    earlier = [call for call in matching if (call.started_at or 0) <= child.started_at]
    return earlier[-1].pk if earlier else matching[0].pk


def _task_texts(subject: str) -> set[str]:
    """Return the forms in which a call's task can appear as a subagent's label or first prompt."""
    tasks = (subject, *subject.split("\n"))  # a call that starts several subagents has one task on each line
    return {subject, *map(preview, tasks), *(preview(plain_words(task)) for task in tasks)}
