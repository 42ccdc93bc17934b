"""Record what the model is given: prompts, the user's commands, and Kimi Code CLI's own messages."""

import html
import re
from typing import Any

from xxhash import xxh3_64_hexdigest

from sessions_app.agents.kimi.calls import Calls
from sessions_app.agents.processes import ProcessUpdate
from sessions_app.lib.json_values import as_list, as_object, as_text, text_of
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import Json, Kind

GIT_CONTEXT_END = "</git-context>"
BRANCH = re.compile(r"^Branch: (\S+)", re.MULTILINE)
SHELL_TAG = re.compile(r"</?bash-(?:input|stdout|stderr)>")
AGENT_NOTIFICATION = re.compile(r'<notification [^>]* agent_id="([^"]*)"')
MAX_RECENT_INPUTS = 32


class Inputs:
    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out = out
        self.calls = calls
        self.unrepeated: dict[str, None] = {}  # hashes of the inputs that a message is yet to repeat
        self.steered_ids: dict[str, None] = {}

    def read_prompt(self, record: Json) -> None:
        """Record the input that starts a turn, unless it was recorded when it was sent into the turn before."""
        if as_text(record.get("promptId")) not in self.steered_ids:
            self.read_input(record)

    def read_steer(self, record: Json) -> None:
        for prompt_id in filter(None, map(as_text, as_list(record.get("promptIds")))):
            put_bounded(self.steered_ids, prompt_id, None, MAX_RECENT_INPUTS)
        self.read_input(record)

    def read_input(self, record: Json) -> None:
        content = record.get("input")
        origin = as_object(record.get("origin"))
        put_bounded(self.unrepeated, _hash(content), None, MAX_RECENT_INPUTS)
        if is_typed(origin):
            self.record_prompt(content, skill_count=len(as_list(origin.get("skillActivations"))))
        elif origin.get("name") == "subagent":
            self.record_task(text_of(content))
        else:
            self.record_automatic(text_of(content), origin)

    def read_message(self, message: Json) -> None:
        """Record a message in the user's role, unless it repeats an input."""
        origin = as_object(message.get("origin"))
        digest = _hash(message.get("content"))
        if digest in self.unrepeated:
            del self.unrepeated[digest]
        elif origin.get("kind") == "shell_command":
            self.record_shell(text_of(message.get("content")), origin)
        elif origin.get("kind") != "user":
            self.record_automatic(text_of(message.get("content")), origin)

    def record_prompt(self, content: Any, skill_count: int) -> None:
        """Record a prompt. Each skill that it names has a part before the user's own."""
        skills = text_of(as_list(content)[:skill_count])
        text = text_of(as_list(content)[skill_count:] if skills else content)
        images = self.calls.save_images(content)
        if text or images:  # a turn that only goes on after a failure has no input
            self.out.prompt(text, images)
        if skills:
            self.out.event(Kind.CONTEXT, skills, "skill")

    def record_task(self, text: str) -> None:
        """Record a subagent's task. The repository's state may come before it, and is recorded as context."""
        context, end, task = text.partition(GIT_CONTEXT_END) if text.startswith("<git-context") else ("", "", "")
        if branch := BRANCH.search(context):
            self.out.set_branch(branch[1])
        self.out.prompt(task if end else text)
        if end:
            self.out.event(Kind.CONTEXT, context + end, "git-context")

    def record_shell(self, text: str, origin: Json) -> None:
        text = html.unescape(SHELL_TAG.sub("\n", text)).strip()
        if origin.get("phase") == "input":
            self.out.event(Kind.COMMAND, f"!{text}")
        else:
            self.out.event(Kind.COMMAND, text, "output")

    def record_automatic(self, text: str, origin: Json) -> None:
        """Record a text that nobody typed: an expanded command, a reminder, or news of a background task."""
        out = self.out
        if command := typed_command(origin):
            out.event(Kind.COMMAND, command)
            if out.open_turn and not out.open_turn.prompt:
                out.set_turn_prompt(command)
        if agent := AGENT_NOTIFICATION.match(text):
            out.event(Kind.REPORT, _notified_output(text) or text, agent[1])
        elif text:
            words = text.removeprefix("<system-reminder>\n").removesuffix("\n</system-reminder>")
            out.event(Kind.CONTEXT, words, as_text(origin.get("variant")) or as_text(origin.get("kind")))
            if task_id := as_text(origin.get("taskId")):
                self.calls.processes.report([ProcessUpdate(task_id, _notified_output(text), running=True)])


def is_typed(origin: Json) -> bool:
    return origin.get("kind") in (None, "user")


def typed_command(origin: Json) -> str:
    """Return the slash command of a skill or a plugin that the user typed, or an empty string."""
    if origin.get("trigger") != "user-slash":
        return ""
    name = as_text(origin.get("skillName")) or as_text(origin.get("commandName"))
    return f"/{name} {as_text(origin.get('skillArgs')) or as_text(origin.get('commandArgs'))}".strip()


def _notified_output(notification: str) -> str:
    """Return the output that a notification quotes. A tag and a heading come before it, each on its own line."""
    block = notification.partition("\n<output-preview")[2].partition("\n</output-preview>")[0]
    return html.unescape("".join(block.split("\n", 2)[2:]))


def _hash(content: Any) -> str:
    return xxh3_64_hexdigest(text_of(content).encode())
