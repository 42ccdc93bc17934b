"""Record the input to the model: typed by the user, sent by another agent, or injected by Codex."""

import re
from typing import Any, NamedTuple

from sessions_app.agents.codex.outputs import agent_status, is_ciphertext, save_images
from sessions_app.agents.codex.turns import Turns
from sessions_app.lib.json_values import as_list, as_object, as_objects, as_text, dig, parse_or_none, text_of
from sessions_app.recorder import LinePosition, Recorder
from sessions_app.transcript import Json, Kind

TAG = re.compile(r"\s*<([a-z_][\w ]{0,40})>")
IMAGE_TAG = re.compile(r"<image\b[^\n]*>|</image>")
SHELL_COMMAND = re.compile(r"<command>\n?(.*?)\n?</command>\s*<result>\n?(.*)</result>", re.DOTALL)
CWD = re.compile(r"<cwd>([^<]*)</cwd>")
IDE_CONTEXT = "# Context from my IDE setup:"
REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)


class UserItem(NamedTuple):
    """A message with the user's role. Only the next line shows whether the user typed it."""

    position: LinePosition
    texts: list[str]
    images: list[str]
    typed: bool  # the item itself shows that it was typed, for logs without user events


class Messages:
    """Tells prompts from injected context."""

    def __init__(self, out: Recorder, turns: Turns) -> None:
        self.out = out
        self.turns = turns
        self.pending: UserItem | None = None  # it counts as injected, unless the next line is its user event

    def hold_user_item(self, item: Json, *, bare: bool, copied: bool) -> None:
        """End the turn if it is over, and keep a message with the user's role until the next line.

        `bare` says that the log is of the oldest generation, and `copied` that the message comes from the parent.
        """
        self.turns.close_if_over()
        texts = _texts(item)
        images = save_images(self.out, item.get("content"))
        if images:
            texts = [text for text in texts if not IMAGE_TAG.fullmatch(text)]
        if bare:
            typed = not (texts and _label(texts[0]) in ("user_instructions", "environment_context"))
        else:
            kinds = dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds")
            typed = copied and "user.text" in as_list(kinds)
        self.pending = UserItem(self.out.current_position(), texts, images, typed)

    def on_user_event(self, text: str) -> None:
        """Record the prompt that a user event gives. A pending item with the same text only adds its pictures."""
        item = self.pending
        images = []
        if item and (text or item.images) and _without_spaces(text) in _without_spaces("".join(item.texts)):
            images = item.images
            self.pending = None
        self.record_pending()
        self.record_prompt(text, images)

    def record_pending(self) -> None:
        """Record the pending item at its own line, as a prompt or as injected context."""
        item = self.pending
        if not item:
            return
        self.pending = None
        with self.out.at_position(item.position):
            if item.typed:
                self.record_prompt("\n".join(item.texts), item.images)
            else:
                for text in item.texts:
                    self.record_injected(text)

    def record_prompt(self, text: str, images: list[str]) -> None:
        """Record the typed words as a prompt, which may start a turn, and what an app put before them as context.

        The last request heading is used, because attached files can quote that heading too.
        """
        headings = list(REQUEST_HEADING.finditer(text))
        start, end = headings[-1].span() if headings else (0, 0)
        self.turns.record_prompt(text[end:], images)
        if context := text[:start].strip():
            self.out.event(Kind.CONTEXT, context, "ide_context" if context.startswith(IDE_CONTEXT) else "attachments")

    def record_injected(self, text: str) -> None:
        """Record a text that Codex injected: the user's shell command, a subagent's report or other context."""
        out = self.out
        label = _label(text)
        ran = SHELL_COMMAND.search(text) if label == "user_shell_command" else None
        if ran:
            out.event(Kind.COMMAND, f"!{ran[1]}")
            out.event(Kind.COMMAND, ran[2].rstrip(), "output")
        elif label == "subagent_notification":
            notice = as_object(parse_or_none(text.partition(">")[2].rpartition("</")[0]))
            sender = as_text(notice.get("agent_path") or notice.get("agent_id"))
            out.event(Kind.REPORT, agent_status(notice.get("status")) or text, sender)
        else:
            cwd = CWD.search(text) if label == "environment_context" else None
            if cwd and not out.head.cwd:
                out.set_session(cwd=cwd[1])
            out.event(Kind.CONTEXT, text, label or "context")

    def record_instructions(self, item: Json) -> None:
        """Record the texts of a developer or system message as context."""
        for text in _texts(item):
            self.out.event(Kind.CONTEXT, text, _label(text) or "instructions")

    def on_agent_message(self, item: Json, agents: dict[str, str]) -> None:
        """Record another agent's message as a new task or a report. `agents` maps agent names to session ids."""
        parts = [item, *as_objects(item.get("content"))]
        enclosed = (as_text(part.get("encrypted_content")) for part in parts)  # often plain, despite its name
        text = text_of(item.get("content")) + "".join(part for part in enclosed if not is_ciphertext(part))
        heading, marker, body = text.partition("\nPayload:\n")
        if heading.startswith("Message Type: NEW_TASK"):
            self.turns.record_prompt(body.strip() or as_text(item.get("recipient")), [])
        else:
            self.out.event(Kind.REPORT, body if marker else text, agents.get(as_text(item.get("author")), ""))
            self.turns.steps.mark_new_input()


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _texts(item: Json) -> list[str]:
    """Return the texts of a message that are not empty."""
    content: Any = item.get("content")
    texts = [content] if isinstance(content, str) else [part.get("text") for part in as_objects(content)]
    return list(filter(None, map(as_text, texts)))


def _label(text: str) -> str:
    """Return the name of an injected text, which is usually its opening tag, or ""."""
    if text.startswith("# AGENTS.md instructions"):
        return "AGENTS.md"
    tag = TAG.match(text)
    return tag[1] if tag else ""
