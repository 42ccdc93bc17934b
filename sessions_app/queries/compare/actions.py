"""What a run did, in a form in which the runs of different agents and folders can be matched."""

import re
from collections.abc import Hashable, Mapping
from enum import StrEnum
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from sessions_app.lib.compression import unpack_text
from sessions_app.lib.leading_cd import without_leading_cd
from sessions_app.models import Event, Session, ToolCall, event_number_of
from sessions_app.queries.compare.alignment import align
from sessions_app.queries.compare.changes import path_key
from sessions_app.transcript import FILE_TOOL_KINDS, CallStatus, Kind, ToolKind

# What an agent adds to a command only to see less of its output.
OUTPUT_TRIMMING = re.compile(r"(?: 2>&1)?(?: \| (?:head|tail)(?: -n)?(?: -?\d+)?)?$")
# Some agents have no tool that reads a file, and print it in the shell.
SHELL_READ = re.compile(
    r"""(?:cat(?: -n)?|nl -ba|sed -n ['"]?[\d,$]+p['"]?|(?:head|tail)(?: -n)? -?\d+|Get-Content(?: -Raw| -Path)*)"""
    r""" ['"]?([^\s'"|&;<>*$-][^\s'"|&;<>*$]*)['"]?(?: \| sed -n ['"]?[\d,$]+p['"]?)?"""
)
SHELL_SEARCH_PROGRAMS = {"rg", "grep", "find", "fd", "findstr", "Select-String"}
# Agents disagree on whether writing a file is an edit, and on whether a command's failure is an error.
SAME_KINDS: dict[str, str] = {ToolKind.WRITE: ToolKind.EDIT}
SAME_STATUSES: dict[str, str] = {CallStatus.NONZERO: CallStatus.ERROR}


class Action(NamedTuple):
    """A prompt or a tool call."""

    number: int  # of its event
    time: int | None
    kind: str  # "prompt", or the kind of work that the call does
    subject: str  # spelled the same way for every agent
    status: str = ""
    change: Hashable = None  # equal for two calls that add and remove the same lines

    @property
    def is_prompt(self) -> bool:
        return self.kind == Kind.PROMPT


class Match(StrEnum):
    """How the two sides of a row compare."""

    SAME = "same"
    OTHER_RESULT = "other_result"  # the same action ended differently
    OTHER_CHANGE = "other_change"  # the same file was changed differently
    SIMILAR = "similar"  # the same kind of action, on something else
    ONLY_A = "only_a"
    ONLY_B = "only_b"


class ActionPair(NamedTuple):
    a: Action | None
    b: Action | None
    match: Match


def load_actions(session: Session, change_by_call: Mapping[int, Hashable]) -> list[Action]:
    """Return a session's prompts and calls in order, with those that it inherited and without undone ones."""
    prompts = Event.objects.filter(pk__range=session.all_ids, kind=Kind.PROMPT).values_list("pk", "time", "body")
    actions = [
        Action(event_number_of(pk), time, Kind.PROMPT, " ".join(unpack_text(body).split()))
        for pk, time, body in prompts
    ]
    columns = ("pk", "parent_id", "started_at", "kind", "name", "subject", "status")
    calls = list(ToolCall.objects.filter(pk__range=session.all_ids).values_list(*columns))
    parent_ids = {call[1] for call in calls}
    delegation_ids = {call[0] for call in calls if call[3] == ToolKind.DELEGATE}
    for pk, parent_id, time, kind, name, subject, status in calls:
        # A script counts as the calls that it made. A subagent's calls are its own actions.
        is_script = pk in parent_ids and kind == ToolKind.OTHER
        # Each agent updates its todos in its own rhythm, which would hide the first real difference.
        if not is_script and parent_id not in delegation_ids and kind != ToolKind.TODO:
            work = _work_of(kind, name, subject, session.cwd)
            actions.append(Action(event_number_of(pk), time, *work, status, change_by_call.get(pk)))
    return sorted((action for action in actions if not session.is_undone(action.number)), key=attrgetter("number"))


# Agents repeat the same commands and paths, and two runs of one task share most of them.
@lru_cache(maxsize=4096)
def _work_of(kind: str, name: str, subject: str, cwd: str) -> tuple[str, str]:
    """Return the kind of work that a call does and its subject, without what depends on the agent or the folder."""
    if kind in FILE_TOOL_KINDS:
        return SAME_KINDS.get(kind, kind), "\n".join(sorted(path_key(path, cwd) for path in subject.split("\n")))
    if kind != ToolKind.SHELL:
        return kind, f"{name.lower()} {subject}" if kind == ToolKind.OTHER else subject
    command = " ".join(without_leading_cd(subject).split())
    if "2>&1" in command or "|" in command:
        command = OUTPUT_TRIMMING.sub("", command, count=1)
    if read := SHELL_READ.fullmatch(command):
        return ToolKind.READ, path_key(read[1], cwd)
    if len(cwd) > 1:
        command = command.replace(f"{cwd}/", "").replace(f"{cwd}\\", "").replace(cwd, ".")
    return (ToolKind.SEARCH if command.partition(" ")[0] in SHELL_SEARCH_PROGRAMS else kind), command


def align_actions(a: list[Action], b: list[Action]) -> list[ActionPair]:
    """Line up two runs. Equal prompts are paired first, so that each turn is compared with its counterpart."""
    keys = (_prompt_text, attrgetter("kind", "subject"), _is_prompt, _first_words, attrgetter("kind"))
    return [ActionPair(left, right, _match_of(left, right)) for left, right in align(a, b, keys)]


def _prompt_text(action: Action) -> str | None:
    return action.subject if action.is_prompt else None


def _is_prompt(action: Action) -> bool | None:
    return action.is_prompt or None


def _first_words(action: Action) -> tuple[str, ...]:
    return action.kind, *action.subject.split(" ", 2)[:2]


def _match_of(a: Action | None, b: Action | None) -> Match:
    if a is None or b is None:
        return Match.ONLY_A if a else Match.ONLY_B
    if a.subject != b.subject:
        return Match.SIMILAR
    if SAME_STATUSES.get(a.status, a.status) != SAME_STATUSES.get(b.status, b.status):
        return Match.OTHER_RESULT
    return Match.SAME if a.change == b.change else Match.OTHER_CHANGE
