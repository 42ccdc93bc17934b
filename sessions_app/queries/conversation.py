"""A session as a list of messages, for the API, the agent-session-query routes and `dshviz show`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice

from django.db.models import Q

from sessions_app.models import Event, Session, Step, ToolCall, Turn, Usage
from sessions_app.queries.paging import Page, load_page
from sessions_app.queries.story import HIDDEN_KINDS, MESSAGE_KINDS, StoryRow, load_story_rows, usage_by_step
from sessions_app.transcript import Kind, Status

# After this many messages in one response, further subagents come without their messages.
MAX_MESSAGES_PER_RESPONSE = 2000
MODEL_OUTPUT_KINDS = (Kind.REASONING, Kind.REPLY, Kind.CALL)

# The events that a model's API carries as one message: a prompt, a result, or the model's output in one step.
ChatMessage = list[Event]


@dataclass
class Message:
    """One event of a conversation. A call that started subagents holds their conversations."""

    row: StoryRow
    turn_number: int | None
    subagents: list["SubagentConversation"]


@dataclass
class SubagentConversation:
    session: Session
    messages: Page[Message] | None  # None if the depth or the size limit was reached


@dataclass
class LastAnswer:
    message: ChatMessage
    model: str
    usage: Usage | None
    turn_completed: bool


def list_conversation(session: Session, cursor: str | None, limit: int, *, actions: bool) -> Page[StoryRow]:
    """Return a page of prompts, replies, compactions and the calls that started subagents.

    With `actions`, the page has every row of the Story view except the starts and ends of turns.
    """
    events = Event.own(session)
    if actions:
        events = events.exclude(kind__in=(*HIDDEN_KINDS, Kind.TURN, Kind.TURN_END))
    else:
        subagent_calls = session.children.exclude(spawned_by=None).values_list("spawned_by_id", flat=True)
        events = events.filter(Q(kind__in=(*MESSAGE_KINDS, Kind.COMPACTION)) | Q(pk__in=list(subagent_calls)))
    page = load_page(events, cursor, limit)
    return Page(load_story_rows(session, page.items), page.next_cursor)


class ConversationBuilder:
    """Load a page of a conversation, with the first page of each subagent's conversation inside it."""

    def __init__(self, limit: int, *, actions: bool) -> None:
        self.limit = limit
        self.actions = actions
        self.message_count = 0

    def build(self, session: Session, cursor: str | None, depth: int) -> Page[Message]:
        """Return the messages after the cursor, with subagents' messages down to `depth` levels."""
        page = list_conversation(session, cursor, self.limit, actions=self.actions)
        self.message_count += len(page.items)
        turns = Turn.objects.filter(pk__in={row.event.turn_id for row in page.items} - {None})
        turn_numbers: dict[int | None, int] = dict(turns.values_list("pk", "number"))
        messages = []
        for row in page.items:
            subagents = [self._build_subagent(child, depth) for child in row.subagents]
            messages.append(Message(row, turn_numbers.get(row.event.turn_id), subagents))
        return Page(messages, page.next_cursor)

    def _build_subagent(self, child: Session, depth: int) -> SubagentConversation:
        if not depth or self.message_count >= MAX_MESSAGES_PER_RESPONSE:
            return SubagentConversation(child, None)
        return SubagentConversation(child, self.build(child, None, depth - 1))


def first_chat_messages(session: Session, limit: int) -> list[ChatMessage]:
    """Return the session's first `limit` chat messages, including those that a fork inherited."""
    return _load_chat_messages(list(islice(_chat_message_ids(session, session.all_ids[0]), limit)))


def count_chat_messages(session: Session) -> int:
    return _count_chat_messages(session, session.changed_at)


@lru_cache(maxsize=256)
def _count_chat_messages(session: Session, changed_at: int) -> int:
    """Cached because clients poll for it, and counting reads the whole session: 7 ms for 3,000 events."""
    return sum(1 for _ in _chat_message_ids(session, session.all_ids[0]))


def find_last_answer(session: Session) -> LastAnswer | None:
    """Return the chat message that holds the session's last reply, or None if there is no reply."""
    reply = Event.objects.filter(pk=session.row_id(session.answer_number or 0)).first()
    if not reply:
        return None
    event_ids = next(ids for ids in _chat_message_ids(session, reply.step_id or reply.pk) if ids[-1] >= reply.pk)
    step = Step.objects.filter(pk=reply.step_id or 0).first()
    turn = Turn.own(session).filter(pk__lte=reply.pk).last()
    return LastAnswer(
        message=_load_chat_messages([event_ids])[0],
        model=step.model if step and step.model else session.model,
        usage=usage_by_step(session, [step.pk]).get(step.pk) if step else None,
        turn_completed=bool(turn and turn.status == Status.COMPLETED),
    )


def _chat_message_ids(session: Session, first_id: int) -> Iterator[list[int]]:
    """Yield the event ids of each chat message from `first_id` on. The model never sees nested calls."""
    id_range = first_id, session.all_ids[1]
    nested_calls = set(ToolCall.objects.filter(pk__range=id_range, parent__isnull=False).values_list("pk", flat=True))
    events = Event.objects.filter(pk__range=id_range).order_by("pk").values_list("pk", "kind", "step_id", "call_id")
    # Each event gets a key, and neighbours with the same key form one message.
    keyed_ids = (
        (("step", step_id) if kind in MODEL_OUTPUT_KINDS else ("event", pk), pk)
        for pk, kind, step_id, call_id in events.iterator()
        if kind in (Kind.PROMPT, Kind.RESULT, *MODEL_OUTPUT_KINDS) and nested_calls.isdisjoint((pk, call_id))
    )
    for _key, group in groupby(keyed_ids, lambda keyed_id: keyed_id[0]):
        yield [pk for _key, pk in group]


def _load_chat_messages(ids_by_message: list[list[int]]) -> list[ChatMessage]:
    events = Event.objects.in_bulk([pk for ids in ids_by_message for pk in ids])
    return [[events[pk] for pk in ids] for ids in ids_by_message]
