"""Gemini CLI's lines as a transcript.

The log keeps the model's memory: replaying its edits would erase denied calls, failed prompts and all that was
compressed. So each message is recorded as it first appears, and later lines only add to it.
"""

from typing import Any

from xxhash import xxh3_64_intdigest

from sessions_app.agents.base import Reader
from sessions_app.agents.gemini import background, lines
from sessions_app.agents.gemini.projects import guessed_directory, spelled_as_in
from sessions_app.agents.gemini.replies import Replies
from sessions_app.agents.gemini.turns import Turns
from sessions_app.lib.json_values import as_list, as_object, as_objects, as_text, as_time
from sessions_app.recorder import Recorder, hold, preview
from sessions_app.transcript import Json, Kind, Relation, Status

PROVIDER = "google"  # the program talks to no other
CANCELLED = "Request cancelled."
MOST_PROMPTS = 50  # that a compression may copy


class GeminiReader(Reader):
    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        out.head.cwd, out.head.provider = as_text(facts.get("cwd")), PROVIDER
        self.turns = Turns(out)
        self.replies = Replies(out, self.turns)
        self.project_hash = ""
        self.subagent = False
        self.first_events: dict[int, int] = {}  # of each message, by a hash of its id, which keeps the state small
        self.prompt_turns: dict[str, int] = {}
        self.in_copies = False  # a compression repeats the latest turns under new ids
        self.last_copy: Json | None = None
        self.just_cancelled = False
        self.rewound_to: int | None = None
        self.imported_at: int | None = None

    def feed(self, record: Json) -> None:
        type = lines.type_of(record)
        self.out.at(type, lines.time_of(record))
        if type == "$set":
            self.update(as_object(record.get(type)))
        elif type == "$patch":
            self.leave_copies()
            self.just_cancelled = False
        elif type == "$rewindTo":
            self.rewind(record.get(type))
        elif type == "session":
            self.header(record)
        else:
            self.message(record)

    def finish(self) -> None:
        self.apply_rewind()
        self.turns.settle()
        if self.imported_at:
            self.leave_import()

    # The session

    def header(self, header: Json) -> None:
        head = self.out.head
        self.project_hash, self.subagent = as_text(header.get("projectHash")), header.get("kind") == "subagent"
        if self.subagent and (parent := as_text(self.facts.get("parent"))):
            head.parent_key, head.relation = parent, Relation.SUBAGENT
        self.out.event(Kind.NOTE)
        self.update(header)

    def update(self, fields: Json) -> None:
        self.guess_directory(as_list(fields.get("directories")))
        if "messages" in fields:
            for message in as_objects(fields["messages"]):
                self.out.time = as_time(message.get("timestamp"))
                self.message(message)
            self.leave_copies()
        if summary := fields.get("summary"):
            # A subagent's summary is its result, written however it ended.
            self.turns.settle(Status.INTERRUPTED if self.subagent else None)
            if not self.subagent:
                self.out.title(summary)

    def guess_directory(self, texts: list[Any]) -> None:
        head = self.out.head
        for text in map(as_text, texts):
            if head.cwd:
                head.cwd = spelled_as_in(text, head.cwd)
            elif self.project_hash:
                head.cwd = guessed_directory(text, self.project_hash)

    def leave_import(self) -> None:
        """`--session-file` starts a session with copies of another's messages, and does not name that one."""
        self.turns.settle(Status.INTERRUPTED)
        self.out.inherit()
        self.imported_at = None

    # Rewinds and compression

    def rewind(self, key: Any) -> None:
        # The program rewinds by itself too, to forget a request that was cancelled or is about to be called failed.
        if not self.just_cancelled:
            first = self.first_events.get(_digest(key), 1)
            self.rewound_to = min(first, self.rewound_to or first)
        self.just_cancelled = False
        self.leave_copies()

    def apply_rewind(self) -> None:
        if self.rewound_to:
            self.turns.settle(Status.ABORTED)
            self.out.undo(self.rewound_to)
            self.rewound_to = None

    def leave_copies(self) -> None:
        self.in_copies, self.last_copy = False, None

    def skip_copy(self, message: Json) -> bool:
        type = message.get("type")
        if type == "user" or (type == "gemini" and not lines.from_model(message)):
            self.last_copy = message if type == "user" else None
            # A rewind to the copy of a prompt takes back the original.
            if type == "user" and (turn := self.prompt_turns.get(preview(lines.split_user_text(message).typed))):
                self.first_events[_digest(message.get("id"))] = turn
            return True
        # A file written anew has no `$patch` to close the copies, and a prompt shows itself by being answered.
        prompt, now = self.last_copy, self.out.time
        self.leave_copies()
        if prompt:
            self.out.time = as_time(prompt.get("timestamp"))
            self.user_message(prompt)
            self.out.time = now
        return False

    # Messages

    def message(self, message: Json) -> None:
        out, type, key = self.out, message.get("type"), as_text(message.get("id"))
        if key and _digest(key) in self.first_events:
            self.replies.add_news(key, message)
        else:
            if type == "error" and self.turns.at_work:
                self.rewound_to = None
            self.apply_rewind()
            if self.imported_at and (out.time or 0) >= self.imported_at:
                self.leave_import()
            self.first_events[_digest(key)] = out.head.event_count + 1
            if not (self.in_copies and self.skip_copy(message)):
                self.new_message(key, message)
        if not out.head.cwd:
            for call in as_objects(message.get("toolCalls")):
                self.guess_directory([value for name, value in as_object(call.get("args")).items() if "path" in name])

    def new_message(self, key: str, message: Json) -> None:
        out, type = self.out, message.get("type")
        self.just_cancelled = False
        if type == "user":
            self.user_message(message)
        elif type == "gemini" and lines.from_model(message):
            self.replies.begin(key, message)
        elif type == "gemini":
            if text := lines.text_in(message.get("content")):
                out.event(Kind.CONTEXT, text, "made-up-reply")
        elif type == "error":
            self.turns.fail(lines.text_in(message.get("content")))
        elif type in ("info", "warning"):
            self.note(key, lines.text_in(message.get("content")))
        else:
            out.event(Kind.UNKNOWN, label=lines.type_of(message))

    def note(self, key: str, text: str) -> None:
        if text == CANCELLED:
            self.turns.cancel()
            self.just_cancelled = self.turns.ending is Status.ABORTED
        elif key.startswith("import-"):
            self.imported_at = self.out.time
        if text:
            self.out.event(Kind.NOTE, text)

    def user_message(self, message: Json) -> None:
        out, parts = self.out, lines.parts_of(message.get("content"))
        self.turns.ready_at = out.time
        text = "\n".join(lines.texts_of(parts))
        if lines.repeats_results(parts):
            for steering in filter(None, map(lines.STEERING.match, lines.texts_of(parts))):
                out.prompt(steering[1])
            for note in lines.texts_of(parts):
                if note.startswith(background.NOTIFICATION_START):
                    self.context(lines.INJECTED[background.NOTIFICATION_START], note)
        elif lines.SUMMARY.match(text):
            self.turns.settle()
            out.compaction(text)
            self.in_copies = True
        elif command := lines.SHELL_COMMAND.fullmatch(text):
            self.turns.settle(Status.INTERRUPTED)
            out.event(Kind.COMMAND, f"!{command[1]}")
            out.event(Kind.COMMAND, command[2], "output")
        else:
            self.prompt(message, lines.pictures_in(parts))

    def prompt(self, message: Json, pictures: list[Any]) -> None:
        out, (typed, context, files) = self.out, lines.split_user_text(message)
        if typed and self.subagent and out.open_turn:  # nobody types to a subagent: the program tells it to finish
            typed, context = "", [(lines.NUDGE, typed), *context]
        if typed or pictures:
            self.turns.settle()
            self.first_events[_digest(message.get("id"))] = turn = out.start_turn().id
            if typed:
                hold(self.prompt_turns, preview(typed), turn, MOST_PROMPTS)
            out.prompt(typed, [out.inline_image(picture) for picture in pictures])
        for label, text in context:
            if label == lines.NUDGE:
                self.turns.go_on()
            self.context(label, text)
        if files:
            out.event(Kind.COMMAND, files, "output")
        self.guess_directory([files, *(text for _, text in context)])

    def context(self, label: str, text: str) -> None:
        self.out.event(Kind.CONTEXT, text, label)
        self.replies.processes.report(background.notified_updates(text))


def _digest(key: Any) -> int:
    return xxh3_64_intdigest(as_text(key).encode())
