"""The records that are the same for every agent. Readers make them, and the rest of dshviz uses them.

A transcript is a flat list of events, numbered from 1. Every other record takes the number of the event that began it
as its `id`, so each fact links to its evidence. Fields ending in `_id` hold such numbers. The agent's own identifiers
are called keys. Times are Unix milliseconds, and whatever a log does not record is None.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

Json = dict[str, Any]


class Group(StrEnum):
    """The fourteen colour groups."""

    SESSION = "session"
    CONFIG = "config"
    TURN = "turn"
    STEP = "step"
    USER = "user"
    ASSISTANT = "assistant"
    REASONING = "reasoning"
    TEXT = "text"
    TOOL = "tool"
    APPROVAL = "approval"
    TODO = "todo"
    RETRY = "retry"
    COMMAND = "command"
    WEB = "web"


class Kind(StrEnum):
    """What an event is."""

    TITLE = "title"
    NOTE = "note"  # a known record that is too minor for the story to show
    SETTING = "setting"
    TURN = "turn"
    TURN_END = "turn_end"
    STEP = "step"
    STEP_END = "step_end"
    PROMPT = "prompt"  # typed by the user, or a subagent's task
    CONTEXT = "context"  # text that the agent program itself gave to the model
    REPORT = "report"  # a message from another agent
    REASONING = "reasoning"
    REPLY = "reply"
    DRAFT = "draft"  # text of an attempt that never became a reply
    USAGE = "usage"
    CALL = "call"
    RESULT = "result"
    CHANGE = "change"
    APPROVAL = "approval"
    DECISION = "decision"
    TODOS = "todos"
    RETRY = "retry"
    ERROR = "error"
    COMMAND = "command"  # a slash command or shell command that the user ran
    COMPACTION = "compaction"
    UNKNOWN = "unknown"
    NOTICE = "notice"  # damage in the log


GROUP_BY_KIND = {
    Kind.TITLE: Group.SESSION,
    Kind.NOTE: Group.SESSION,
    Kind.SETTING: Group.CONFIG,
    Kind.TURN: Group.TURN,
    Kind.TURN_END: Group.TURN,
    Kind.STEP: Group.STEP,
    Kind.STEP_END: Group.STEP,
    Kind.PROMPT: Group.USER,
    Kind.CONTEXT: Group.TEXT,
    Kind.REPORT: Group.TEXT,
    Kind.REASONING: Group.REASONING,
    Kind.REPLY: Group.ASSISTANT,
    Kind.DRAFT: Group.TEXT,
    Kind.USAGE: Group.ASSISTANT,
    Kind.CALL: Group.TOOL,
    Kind.RESULT: Group.TOOL,
    Kind.CHANGE: Group.TOOL,
    Kind.APPROVAL: Group.APPROVAL,
    Kind.DECISION: Group.APPROVAL,
    Kind.TODOS: Group.TODO,
    Kind.RETRY: Group.RETRY,
    Kind.ERROR: Group.TURN,
    Kind.COMMAND: Group.COMMAND,
    Kind.COMPACTION: Group.SESSION,
    Kind.UNKNOWN: Group.SESSION,
    Kind.NOTICE: Group.SESSION,
}


class Status(StrEnum):
    """The state of a turn. A session has the status of its last turn."""

    RUNNING = "running"
    WAITING = "waiting"  # for the user's approval
    COMPLETED = "completed"
    FAILED = "failed"
    ABORTED = "aborted"  # the user stopped it
    INTERRUPTED = "interrupted"  # it was cut off, for example by a crash
    EMPTY = "empty"  # the session has no turn of its own


class ToolKind(StrEnum):
    """What a tool does, whatever its agent calls it."""

    SHELL = "shell"
    READ = "read"
    EDIT = "edit"
    WRITE = "write"
    SEARCH = "search"
    WEB = "web"
    DELEGATE = "delegate"  # starts a subagent
    TODO = "todo"
    OTHER = "other"


FILE_TOOL_KINDS = (ToolKind.READ, ToolKind.EDIT, ToolKind.WRITE)  # their subject is paths, one on each line


class CallStatus(StrEnum):
    """How a tool call ended."""

    OK = "ok"
    NONZERO = "nonzero"  # a command's exit code was not 0
    ERROR = "error"
    REJECTED = "rejected"  # the user or a rule refused it
    NO_RESULT = "no_result"


# Every count and filter of failed calls uses these statuses.
FAILED_STATUSES = (CallStatus.NONZERO, CallStatus.ERROR, CallStatus.REJECTED)


class Outcome(StrEnum):
    """How a request for approval was answered."""

    ALLOWED = "allowed"
    DENIED = "denied"
    CANCELLED = "cancelled"
    PENDING = "pending"
    UNKNOWN = "unknown"  # decided with a word that this release does not know


class Purpose(StrEnum):
    """What a model call was for."""

    REPLY = "reply"
    ATTEMPT = "attempt"  # it failed but was billed
    COMPACTION = "compaction"
    OTHER = "other"
    TOTAL = "total"  # the sum of many calls, where the log has no figures for each


class Operation(StrEnum):
    """What a change does to its file."""

    EDIT = "edit"  # also a whole file that is written, whether or not it existed
    DELETE = "delete"
    RENAME = "rename"


class Relation(StrEnum):
    """How a session is related to its parent."""

    FORK = "fork"
    SUBAGENT = "subagent"


class TimePart(StrEnum):
    """What a turn's time is spent on. Time in which spans overlap counts for the member that is listed first."""

    APPROVAL = "approval"
    RETRY = "retry"
    ESTIMATED_WAIT = "estimated_wait"  # a wait for the user that the log does not mark
    TOOLS = "tools"
    MODEL = "model"


class Damage(StrEnum):
    """What is wrong with a part of a log."""

    BAD_LINE = "bad_line"  # a line is not a JSON object
    BAD_RECORD = "bad_record"  # the reader raised an exception for a line
    BAD_FRAME = "bad_frame"  # compressed data is damaged
    LONG_LINE = "long_line"
    CUT = "cut"  # the log ends in the middle of a line or a frame
    SEQUENCE = "sequence"  # sequence numbers are missing or repeated
    NEWER_FORMAT = "newer_format"
    MISSING_FILE = "missing_file"
    DROPPED = "dropped"  # the log has lost records that the store still has


@dataclass(slots=True)
class SessionFacts:
    """What is known of the session as a whole."""

    title: str = ""
    first_prompt: str = ""  # without markup; it is shown if there is no title
    inherited_prompt: str = ""  # the parent's first prompt, shown until a fork has a title or its own prompt
    cwd: str = ""
    model: str = ""
    provider: str = ""  # the service that now provides the model, as the log spells it
    nickname: str = ""  # the name that a subagent was given
    role: str = ""  # the type of subagent, such as "explorer"
    status: str = Status.EMPTY
    started_at: int | None = None
    updated_at: int | None = None
    parent_key: str = ""
    relation: str = ""
    spawn_key: str = ""  # the parent's call that started this subagent, or the label that call gave it
    own_from: int = 1  # earlier events are copies of the parent's
    event_count: int = 0
    answer_number: int | None = None  # the event of the latest reply
    undone: list[list[int]] = field(default_factory=list)  # the first and last event of each undone range
    notices: list[Json] = field(default_factory=list)
    volume: dict[str, list[int]] = field(default_factory=dict)  # [lines, bytes] for each of the agent's line types


@dataclass(slots=True)
class Event:
    """One thing that happened. It never changes after it is recorded.

    The text of a call is its arguments as JSON, and the text of a change is a unified diff.
    """

    id: int
    kind: str
    group: str
    type: str  # the agent's own name for it
    line: int
    seq: int | None
    time: int | None
    turn_id: int | None
    step_id: int | None
    call_id: int | None
    label: str
    text: str
    detail: Json | None


@dataclass(slots=True)
class Span:
    """A period of a turn that was spent on one thing."""

    part: TimePart
    start: int | None
    end: int | None = None


@dataclass(slots=True)
class Wait:
    """An estimated wait for the user. It lies inside a call, or it is a long silence between events."""

    event: int  # the call, or the event that ended the silence
    start: int
    end: int
    in_call: bool


@dataclass(slots=True)
class Turn:
    """The agent's work from a prompt until it stops."""

    id: int
    last_id: int
    number: int
    started_at: int | None
    ended_at: int | None  # for an open turn, the time of its latest activity
    status: str = Status.RUNNING
    prompt: str = ""
    error: str = ""
    steps: int = 0
    spans: dict[int, Span] = field(default_factory=dict)
    waits: list[Wait] = field(default_factory=list)


@dataclass(slots=True)
class Step:
    """One model call with its retries, and the tools it asked for."""

    id: int
    turn_id: int
    number: int
    model: str
    context_window: int | None
    started_at: int | None
    ended_at: int | None
    first_token_at: int | None = None
    text_at: int | None = None  # when the model began to write text
    arguments_at: int | None = None  # when the model began to write tool arguments
    replied_at: int | None = None


@dataclass(slots=True)
class ToolCall:
    """One use of a tool, with its result."""

    id: int
    turn_id: int | None
    step_id: int | None
    parent_id: int | None  # the call whose code made this one
    key: str
    name: str
    kind: str
    subject: str  # the command, path, pattern, address or task
    started_at: int | None
    ended_at: int | None = None
    wait_ms: int = 0
    status: str = CallStatus.NO_RESULT
    exit_code: int | None = None
    result_id: int | None = None
    preview: str = ""
    output_size: int = 0
    child_key: str = ""  # the subagent it started
    wait_estimated: bool = False  # the log does not mark the wait in `wait_ms`
    is_poll: bool = False  # it asks how a running command is doing, and has that command's subject if it is known


@dataclass(slots=True)
class FileChange:
    """One call's change to one file, with the numbers of added and removed lines."""

    id: int
    call_id: int
    path: str
    added: int
    removed: int
    operation: str = Operation.EDIT
    old_path: str = ""  # of a renamed file
    time: int | None = None
    reversed_key: str = ""  # this and the hashes let blame find the change; see lib/line_hashes.py
    line_hashes: str | None = None


@dataclass(slots=True)
class Approval:
    """A request for the user's approval, with its answer."""

    id: int
    call_id: int | None
    tool: str
    reason: str
    asked_at: int | None
    decided_at: int | None = None
    outcome: str = Outcome.PENDING


@dataclass(slots=True)
class TodoSnapshot:
    """The whole todo list at one moment."""

    id: int
    items: list[Json]  # {"content", "status"}


@dataclass(slots=True)
class Usage:
    """The tokens of one model call. Input excludes the cache, and output includes reasoning."""

    id: int
    step_id: int | None
    purpose: str
    model: str
    time: int | None
    input: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    output: int | None = None
    reasoning: int | None = None
    provider: str = ""
    speed: str = ""  # a service tier with its own price, such as "fast"; blank for the standard one
    cache_write_1h: int | None = None  # the part of `cache_write` that is kept for an hour
    recorded_usd: float | None = None  # the cost that the log itself gives


@dataclass(slots=True)
class MessageKey:
    """A hash that identifies a message, so that its copies in other sessions can be found.

    Its id is that of the message's last event.
    """

    id: int
    digest: int
    time: int | None
    secondhand: bool  # the log suggests that the message was copied from another session


@dataclass(slots=True)
class Checkout:
    """The Git branch that the session is on from one event on."""

    event_id: int
    branch: str


@dataclass(slots=True)
class CallOutput:
    """A call's output and status as they were at one event. The audit reads it, and it is not stored."""

    event: int
    call: ToolCall
    text: str
    status: str
    exit_code: int | None
    running: bool  # the command goes on in the background
    cwd: str = ""


Record = Turn | Step | ToolCall | FileChange | Approval | TodoSnapshot | Usage | MessageKey
