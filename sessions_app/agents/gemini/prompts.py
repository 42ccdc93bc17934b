"""Separate what the user typed from what Gemini CLI adds to a user message."""

import re
from typing import NamedTuple

from sessions_app.agents.gemini.background import NOTIFICATION_START
from sessions_app.agents.gemini.lines import text_in
from sessions_app.agents.parts import parts_of, texts_of
from sessions_app.transcript import Json

NUDGE = "nudge"  # the label of a message that tells the model to continue
BACKGROUND_COMMAND = "background-command"
# Gemini CLI sends these texts as if the user had typed them.
LABELS_BY_PREFIX = {
    "<session_context>": "session-context",
    "Here is the user's editor context": "editor-context",
    "Here is a summary of changes in the user's editor context": "editor-context",
    NOTIFICATION_START: BACKGROUND_COMMAND,
    "System: Please continue.": NUDGE,
    "System: Potential loop detected.": NUDGE,
    "[System: You ": NUDGE,
}
CONTINUE = "Please continue."
CONTEXT_TAG = re.compile(r"<(hook|loaded)_context>.*?(?:</\1_context>\s*|\Z)", re.DOTALL)
FILES_START = "--- Content from referenced files ---"
FILES_END = "--- End of content ---"
SUMMARY = re.compile(r"\s*(?:<scratchpad>.*?)?<state_snapshot>", re.DOTALL)
STEERING = re.compile(r"User steering update:\n<user_input>\n(.*)\n</user_input>", re.DOTALL)
SHELL_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n(?P<command>.*?)\n```\n\n"
    r"This produced the following result:\n```\n(?P<output>.*)\n```",
    re.DOTALL,
)


class UserText(NamedTuple):
    typed: str
    context: list[tuple[str, str]]  # the label and the text of each thing that Gemini CLI added
    file_contents: str = ""  # the files that the user named with `@path`


def split_user_text(message: Json) -> UserText:
    """Split a user message into what was typed, the context that Gemini CLI added, and the attached files."""
    content = message.get("content")
    before_files, has_files, file_contents = text_in(content).partition(FILES_START)
    typed, context = _separate_context([before_files] if has_files else texts_of(parts_of(content)))
    displayed = text_in(message.get("displayContent")).strip()
    if displayed and typed and displayed != typed:
        # When Gemini CLI asks the model to continue, the message still has the previous prompt's `displayContent`.
        if typed == CONTINUE:
            return UserText("", [(NUDGE, typed)])
        context.append(("expanded-prompt", typed))
        typed = displayed
    return UserText(typed, context, file_contents.removesuffix(FILES_END).strip())


def _separate_context(texts: list[str]) -> tuple[str, list[tuple[str, str]]]:
    """Return the typed text, and the labelled texts that Gemini CLI added."""
    typed_parts = []
    context = []
    for text in texts:
        rest = text.strip()
        while tag := CONTEXT_TAG.match(rest):
            context.append((f"{tag[1]}-context", tag[0].strip()))
            rest = rest[tag.end() :]
        label = next((label for prefix, label in LABELS_BY_PREFIX.items() if rest.startswith(prefix)), "")
        if label:
            context.append((label, rest))
        elif rest:
            typed_parts.append(rest)
    return "\n".join(typed_parts), context
