"""A session as chat messages, the way a model's API would have carried them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from django.db.models import F, QuerySet

from sessions_app.models import Event, Session, Step, ToolCall, Turn, Usage, number_of
from sessions_app.queries.events import texts
from sessions_app.queries.story import usage_by_step
from sessions_app.transcript import Kind, Status

FROM_THE_MODEL = (Kind.REASONING, Kind.REPLY, Kind.CALL)
TEXTS_AT_ONCE = 2000


class Piece(NamedTuple):
    id: int
    kind: str
    step_id: int | None
    time: int | None
    label: str


Message = list[Piece]


def messages_of(session: Session, first: int = 1) -> Iterator[Message]:
    """What the model gave in one step is one message. Each prompt and each result is one too."""
    ids = session.row_id(first), session.all_ids[1]
    nested = set(ToolCall.objects.filter(pk__range=ids, parent__isnull=False).values_list("pk", flat=True))
    events = Event.objects.filter(pk__range=ids).order_by("pk")
    message: Message = []
    for call_id, *values in events.values_list("call_id", "pk", "kind", "step_id", "time", "label").iterator():
        piece = Piece(*values)  # type: ignore[arg-type]
        if piece.kind not in (Kind.PROMPT, Kind.RESULT, *FROM_THE_MODEL) or call_id in nested or piece.id in nested:
            continue
        if message and not _same_message(message[-1], piece):
            yield message
            message = []
        message.append(piece)
    if message:
        yield message


def _same_message(one: Piece, other: Piece) -> bool:
    return one.kind in FROM_THE_MODEL and other.kind in FROM_THE_MODEL and one.step_id == other.step_id


def texts_of(messages: Iterable[Message]) -> dict[int | None, str]:
    ids, found = (piece.id for message in messages for piece in message), dict[int | None, str]()
    while some := list(islice(ids, TEXTS_AT_ONCE)):
        found |= texts(some)
    return found


@dataclass
class Answer:
    message: Message
    model: str
    usage: Usage | None
    closes_turn: bool


def message_count(session: Session) -> int:
    return _message_count(session, session.changed_at)


@lru_cache(256)
def _message_count(session: Session, changed_at: int) -> int:
    """It takes a pass over the whole session, and clients poll for it."""
    return sum(1 for _ in messages_of(session))


def last_answer(session: Session) -> Answer | None:
    reply_id = session.row_id(session.answer_number or 0)
    if not (reply := Event.objects.filter(pk=reply_id).first()):
        return None
    step = Step.objects.filter(pk=reply.step_id or 0).first()
    turn = Turn.own(session).filter(pk__lte=reply_id).last()
    nearby = messages_of(session, number_of(reply.step_id or reply_id))
    message = next(message for message in nearby if message[-1].id >= reply_id)
    usage = usage_by_step(session, [step.pk]).get(step.pk) if step else None
    closes_turn = bool(turn and turn.status == Status.COMPLETED)
    return Answer(message, (step and step.model) or session.model, usage, closes_turn)


def sessions_with_facts() -> QuerySet[Session]:
    """The last active first. Each has the facts that are kept with its log as `facts`."""
    return Session.objects.annotate(facts=F("log__facts")).order_by("-updated_at", "-pk")
