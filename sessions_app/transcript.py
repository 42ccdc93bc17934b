"""The agent-neutral records: all that readers and the rest of dshviz share.

A transcript is a flat list of events, numbered from 1. Every other record takes the number of the event that
began it as its `id`, so each fact links to its evidence. Fields ending in `_id` hold such numbers; the agent's
own identifiers are called keys. Times are Unix milliseconds, and whatever a log does not record is None.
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
    TITLE = "title"
    NOTE = "note"  # bookkeeping that is understood and not worth a line in the story
    SETTING = "setting"
    TURN = "turn"
    TURN_END = "turn_end"
    STEP = "step"
    STEP_END = "step_end"
    PROMPT = "prompt"  # typed by the person, or a subagent's task
    CONTEXT = "context"  # put before the model by the agent itself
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
    COMMAND = "command"  # a slash or shell command of the person's
    COMPACTION = "compaction"
    UNKNOWN = "unknown"
    NOTICE = "notice"  # damage in the log


GROUP_OF = {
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
    """Of a turn, and of a session by its last turn."""

    RUNNING = "running"
    WAITING = "waiting"
    COMPLETED = "completed"
    FAILED = "failed"
    ABORTED = "aborted"
    INTERRUPTED = "interrupted"
    EMPTY = "empty"


class ToolKind(StrEnum):
    SHELL = "shell"
    READ = "read"
    EDIT = "edit"
    WRITE = "write"
    SEARCH = "search"
    WEB = "web"
    DELEGATE = "delegate"
    TODO = "todo"
    OTHER = "other"


ON_FILES = (ToolKind.READ, ToolKind.EDIT, ToolKind.WRITE)  # their subject is paths, one on each line


class CallStatus(StrEnum):
    OK = "ok"
    NONZERO = "nonzero"
    ERROR = "error"
    REJECTED = "rejected"
    NO_RESULT = "no_result"


FAILURES = (CallStatus.NONZERO, CallStatus.ERROR, CallStatus.REJECTED)


class Outcome(StrEnum):
    ALLOWED = "allowed"
    DENIED = "denied"
    CANCELLED = "cancelled"
    PENDING = "pending"
    UNKNOWN = "unknown"  # decided with a word that this release does not know


class Purpose(StrEnum):
    """What a model call was for."""

    REPLY = "reply"
    ATTEMPT = "attempt"  # failed, yet billed
    COMPACTION = "compaction"
    OTHER = "other"
    TOTAL = "total"  # many calls that the log only sums up


class Operation(StrEnum):
    """What a change does to its file."""

    EDIT = "edit"  # also a whole file that is written, whether or not it existed
    DELETE = "delete"
    RENAME = "rename"


class Relation(StrEnum):
    FORK = "fork"
    SUBAGENT = "subagent"


class Part(StrEnum):
    """What a turn's time is spent on. Where spans overlap, the earlier member here wins."""

    APPROVAL = "approval"
    RETRY = "retry"
    ESTIMATED_WAIT = "estimated_wait"  # a wait for the user that the log does not mark
    TOOLS = "tools"
    MODEL = "model"


class Damage(StrEnum):
    BAD_LINE = "bad_line"
    BAD_RECORD = "bad_record"
    BAD_FRAME = "bad_frame"
    LONG_LINE = "long_line"
    CUT = "cut"
    SEQUENCE = "sequence"
    NEWER_FORMAT = "newer_format"
    MISSING_FILE = "missing_file"


@dataclass(slots=True)
class Head:
    """What is known of the session as a whole."""

    title: str = ""
    first_prompt: str = ""  # its plain words, which stand in for a missing title
    inherited_prompt: str = ""  # names a fork until it has a title or a prompt of its own
    cwd: str = ""
    model: str = ""
    provider: str = ""  # who serves the model now, in the log's own spelling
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
    answer_number: int | None = None
    undone: list[list[int]] = field(default_factory=list)  # first and last event of each stretch taken back
    notices: list[Json] = field(default_factory=list)
    volume: dict[str, list[int]] = field(default_factory=dict)  # the agent's event type: [lines, bytes]


@dataclass(slots=True)
class Event:
    """Never changed once made. A call's text is its arguments as JSON, and a change's is a unified diff."""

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
    part: Part
    start: int | None
    end: int | None = None


@dataclass(slots=True)
class Wait:
    """An estimated wait for the user: inside a call, or a long silence outside any."""

    event: int  # the call, or the event that ended the silence
    start: int
    end: int
    in_call: bool


@dataclass(slots=True)
class Turn:
    id: int
    last_id: int
    number: int
    started_at: int | None
    ended_at: int | None  # of an open turn, its latest sign of life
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
    text_at: int | None = None  # when reasoning gave way to text
    arguments_at: int | None = None  # and text to tool arguments
    replied_at: int | None = None


@dataclass(slots=True)
class ToolCall:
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


@dataclass(slots=True)
class FileChange:
    id: int
    call_id: int
    path: str
    added: int
    removed: int
    operation: str = Operation.EDIT
    old_path: str = ""  # of a renamed file


@dataclass(slots=True)
class Approval:
    id: int
    call_id: int | None
    tool: str
    reason: str
    asked_at: int | None
    decided_at: int | None = None
    outcome: str = Outcome.PENDING


@dataclass(slots=True)
class TodoSnapshot:
    id: int
    items: list[Json]  # {"content", "status"}


@dataclass(slots=True)
class Usage:
    """One model call. Input excludes cache, and output includes reasoning."""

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
    """Recognises a message in other sessions. Its id is that of the message's last event."""

    id: int
    digest: int
    time: int | None
    secondhand: bool  # the log gives reason to think that another session had it first


@dataclass(slots=True)
class Output:
    """What a call has printed up to an event, and how it stood then. The audit reads it, and it is not stored."""

    event: int
    call: ToolCall
    text: str
    status: str
    exit_code: int | None
    running: bool  # the command goes on in the background


Record = Turn | Step | ToolCall | FileChange | Approval | TodoSnapshot | Usage | MessageKey
