"""What is put before the model: typed by the person, sent by another agent, or injected by Codex."""

import re
from typing import Any, NamedTuple

from sessions_app.agents.codex.outputs import agent_status, images_in, is_ciphertext
from sessions_app.agents.codex.turns import Turns
from sessions_app.lib.json_values import as_list, as_object, as_objects, as_text, dig, parse_or_none, text_of
from sessions_app.recorder import Place, Recorder
from sessions_app.transcript import Json, Kind

TAG = re.compile(r"\s*<([a-z_][\w ]{0,40})>")
IMAGE_TAG = re.compile(r"<image\b[^\n]*>|</image>")
SHELL_COMMAND = re.compile(r"<command>\n?(.*?)\n?</command>\s*<result>\n?(.*)</result>", re.DOTALL)
CWD = re.compile(r"<cwd>([^<]*)</cwd>")
IDE_CONTEXT = "# Context from my IDE setup:"
REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)


class UserItem(NamedTuple):
    place: Place
    texts: list[str]
    images: list[str]
    typed: bool  # as far as the item itself shows; for where no event will say


class Messages:
    def __init__(self, out: Recorder, turns: Turns) -> None:
        self.out, self.turns = out, turns
        self.held: UserItem | None = None  # injected, unless the next line is its user event

    def user_item(self, item: Json, *, bare: bool, replayed: bool) -> None:
        self.turns.close_if_over()
        texts, images = _texts(item), images_in(self.out, item.get("content"))
        if images:
            texts = [text for text in texts if not IMAGE_TAG.fullmatch(text)]
        if bare:
            typed = not (texts and _label(texts[0]) in ("user_instructions", "environment_context"))
        else:
            kinds = dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds")
            typed = replayed and "user.text" in as_list(kinds)
        self.held = UserItem(self.out.here(), texts, images, typed)

    def user_event(self, text: str) -> None:
        held, images = self.held, []
        if held and "".join(text.split()) in "".join("".join(held.texts).split()) and (text or held.images):
            self.held, images = None, held.images
        self.release()
        self.prompt(text, images)

    def release(self) -> None:
        if not (held := self.held):
            return
        self.held = None
        with self.out.back_at(held.place):
            if held.typed:
                self.prompt("\n".join(held.texts), held.images)
            else:
                for text in held.texts:
                    self.injected(text)

    def prompt(self, text: str, images: list[str]) -> None:
        """The apps put open files and attachments before the typed words, and these can quote the heading too."""
        headings = list(REQUEST_HEADING.finditer(text))
        start, end = headings[-1].span() if headings else (0, 0)
        self.turns.prompt(text[end:], images)
        if context := text[:start].strip():
            self.out.event(Kind.CONTEXT, context, "ide_context" if context.startswith(IDE_CONTEXT) else "attachments")

    def injected(self, text: str) -> None:
        out, label = self.out, _label(text)
        if label == "user_shell_command" and (ran := SHELL_COMMAND.search(text)):
            out.event(Kind.COMMAND, f"!{ran[1]}")
            out.event(Kind.COMMAND, ran[2].rstrip(), "output")
        elif label == "subagent_notification":
            notice = as_object(parse_or_none(text.partition(">")[2].rpartition("</")[0]))
            sender = as_text(notice.get("agent_path") or notice.get("agent_id"))
            out.event(Kind.REPORT, agent_status(notice.get("status")) or text, sender)
        else:
            if label == "environment_context" and not out.head.cwd and (cwd := CWD.search(text)):
                out.head.cwd = cwd[1]
            out.event(Kind.CONTEXT, text, label or "context")

    def developer_item(self, item: Json) -> None:
        for text in _texts(item):
            self.out.event(Kind.CONTEXT, text, _label(text) or "instructions")

    def from_agent(self, item: Json, agents: dict[str, str]) -> None:
        """`agents` gives the session id for a name in the agent tree."""
        parts = [item, *as_objects(item.get("content"))]
        enclosed = (as_text(part.get("encrypted_content")) for part in parts)  # often plain, despite its name
        text = text_of(item.get("content")) + "".join(part for part in enclosed if not is_ciphertext(part))
        heading, marker, body = text.partition("\nPayload:\n")
        if heading.startswith("Message Type: NEW_TASK"):
            self.turns.prompt(body.strip() or as_text(item.get("recipient")), [])
        else:
            self.out.event(Kind.REPORT, body if marker else text, agents.get(as_text(item.get("author")), ""))
            self.turns.steps.boundary()


def _texts(item: Json) -> list[str]:
    content: Any = item.get("content")
    texts = [content] if isinstance(content, str) else [part.get("text") for part in as_objects(content)]
    return list(filter(None, map(as_text, texts)))


def _label(text: str) -> str:
    if text.startswith("# AGENTS.md instructions"):
        return "AGENTS.md"
    return tag[1] if (tag := TAG.match(text)) else ""
