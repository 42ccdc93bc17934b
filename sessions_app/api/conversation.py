"""The routes that give a session as a conversation, as turns, and as a tree of steps."""

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router

from sessions_app.api.common import ProjectedListIn, json_response
from sessions_app.queries.conversation import ConversationBuilder
from sessions_app.queries.sessions import find_session
from sessions_app.queries.structure import list_step_trees, list_turns
from sessions_app.serializers.common import Items, page_out
from sessions_app.serializers.conversation import MessageOut, StepOut, message_out, step_out
from sessions_app.serializers.events import TurnOut, turn_out

router = Router(tags=["One session"])


class ConversationIn(ProjectedListIn):
    actions: bool = Field(False, description="Add reasoning, tool calls, approvals, errors and injected context.")
    depth: int = Field(3, ge=0, le=8, description="How many levels of subagents come with their messages.")


@router.get("/{path:id}/conversation", response=Items[MessageOut])
def conversation(request: HttpRequest, id: str, params: Query[ConversationIn]) -> HttpResponse:
    """Prompts, replies and compactions, with each subagent's messages under the call that started it."""
    session = find_session(id, params.source)
    page = ConversationBuilder(params.limit, actions=params.actions).build(session, params.cursor, params.depth)
    body = page_out(page, lambda message: message_out(session, message))
    return json_response(params.keep_chosen_fields(body, MessageOut, "event"))


@router.get("/{path:id}/turns", response=Items[TurnOut])
def turns(request: HttpRequest, id: str, params: Query[ProjectedListIn]) -> HttpResponse:
    """How each turn ended, and the time and tokens that it took."""
    session = find_session(id, params.source)
    page = list_turns(session, params.cursor, params.limit)
    body = page_out(page, lambda turn: turn_out(session, turn))
    return json_response(params.keep_chosen_fields(body, TurnOut, "event"))


@router.get("/{path:id}/steps", response=Items[StepOut])
def steps(request: HttpRequest, id: str, params: Query[ProjectedListIn]) -> HttpResponse:
    """The execution tree: each model call, the tools that it asked for, and their approvals and subagents."""
    session = find_session(id, params.source)
    page = list_step_trees(session, params.cursor, params.limit)
    body = page_out(page, lambda tree: step_out(session, tree))
    return json_response(params.keep_chosen_fields(body, StepOut, "event"))
