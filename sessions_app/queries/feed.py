"""Reads for programs that filter a session's events or follow them as the log grows."""

from collections.abc import Collection

from django.db.models import Q

from sessions_app.db.derivation import derivation_version
from sessions_app.models import KeptLog, Session
from sessions_app.transcript import Kind

BOOKKEEPING_KINDS = (
    Kind.NOTE,
    Kind.TITLE,
    Kind.SETTING,
    Kind.STEP,
    Kind.STEP_END,
    Kind.USAGE,
    Kind.CONTEXT,
    Kind.UNKNOWN,
)


def event_condition(
    session: Session, types: Collection[str], kinds: Collection[str], important: bool | None, after: int
) -> Q:
    """Build the condition for the API's event filters.

    Each of `types` is the agent's own name for an event, or a `Kind`. `after` is an event number.
    """
    condition = Q()
    if after:
        condition &= Q(pk__range=(session.row_id(after + 1), session.all_ids[1]))
    if types:
        condition &= Q(type__in=types) | Q(kind__in=types)
    if kinds:
        condition &= Q(kind__in=kinds)
    if important is not None:
        is_bookkeeping = Q(kind__in=BOOKKEEPING_KINDS)
        condition &= ~is_bookkeeping if important else is_bookkeeping
    return condition


def snapshot_token(session: Session) -> str:
    """Return a token that changes when event numbers may have changed, and stays the same while the log only grows."""
    revision = KeptLog.objects.values_list("revision", flat=True).get(pk=session.pk)
    return f"{session.pk}-{revision}-{derivation_version()}"
