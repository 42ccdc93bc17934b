"""Turn the lines of a Gemini CLI log into a transcript.

The log stores the model's context and every later edit of it. Applying those edits would erase denied calls, failed
prompts and compacted turns. So each message is recorded when it first appears, and later lines can only add to it.
"""

from typing import Any

from xxhash import xxh3_64_intdigest

from sessions_app.agents.base import Reader
from sessions_app.agents.gemini import background, lines, prompts
from sessions_app.agents.gemini.projects import guess_cwd, restore_case
from sessions_app.agents.gemini.replies import Replies
from sessions_app.agents.gemini.turns import Turns
from sessions_app.agents.parts import images_in, parts_of, texts_of
from sessions_app.lib.json_values import as_list, as_object, as_objects, as_text, as_time
from sessions_app.recorder import Recorder, preview, put_bounded
from sessions_app.transcript import Json, Kind, Relation, Status

PROVIDER = "google"  # Gemini CLI supports no other provider
CANCELLED = "Request cancelled."
MAX_REMEMBERED_PROMPTS = 50  # a compaction copies only the latest prompts


class GeminiReader(Reader):
    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        out.set_session(cwd=as_text(facts.get("cwd")), provider=PROVIDER)
        self.turns = Turns(out)
        self.replies = Replies(out, self.turns)
        self.project_hash = ""
        self.is_subagent = False
        self.first_event_by_id_hash: dict[int, int] = {}  # hashes of message ids keep the saved state small
        self.turn_by_prompt: dict[str, int] = {}
        self.in_copies = False  # after a compaction, the latest turns are written again with new ids
        self.last_skipped_prompt: Json | None = None
        self.just_cancelled = False
        self.pending_rewind: int | None = None  # the first event to undo
        self.imported_at: int | None = None  # older messages were loaded with `--session-file`

    def feed(self, record: Json) -> None:
        type = lines.type_of(record)
        self.out.begin_line(type, lines.time_of(record))
        if type == "$set":
            self.read_session_fields(as_object(record.get(type)))
        elif type == "$patch":
            self.end_copies()
            self.just_cancelled = False
        elif type == "$rewindTo":
            self.read_rewind(record.get(type))
        elif type == "session":
            self.read_header(record)
        else:
            self.read_message(record)

    def finish(self) -> None:
        """Apply a pending rewind, end the turn if it has finished, and mark imported messages as inherited."""
        self.apply_pending_rewind()
        self.turns.end_if_finished()
        if self.imported_at:
            self.end_imported_messages()

    # The session

    def read_header(self, header: Json) -> None:
        """Take the project's hash and a subagent's parent from the header, and record any messages that it holds."""
        self.project_hash = as_text(header.get("projectHash"))
        self.is_subagent = header.get("kind") == "subagent"
        if self.is_subagent:
            self.out.set_parent(as_text(self.facts.get("parent")), Relation.SUBAGENT)
        self.out.event(Kind.NOTE)
        self.read_session_fields(header)

    def read_session_fields(self, fields: Json) -> None:
        """Record the folders, messages and summary that the header or a `$set` line holds.

        A summary ends a finished turn, and becomes the title unless the session is a subagent.
        """
        self.update_cwd(as_list(fields.get("directories")))
        if "messages" in fields:
            for message in as_objects(fields["messages"]):
                self.out.set_time(as_time(message.get("timestamp")))
                self.read_message(message)
            self.end_copies()
        summary = fields.get("summary")
        if summary and self.is_subagent:
            # A subagent's summary is its result. It is written even when the subagent did not finish.
            self.turns.end_if_finished(otherwise=Status.INTERRUPTED)
        elif summary:
            self.turns.end_if_finished()
            self.out.title(summary)

    def update_cwd(self, texts: list[Any]) -> None:
        """Use the paths in the texts to find the working directory, or to restore its capital letters."""
        out = self.out
        for text in map(as_text, texts):
            if out.head.cwd:
                out.set_session(cwd=restore_case(out.head.cwd, text))
            elif self.project_hash:
                out.set_session(cwd=guess_cwd(text, self.project_hash))

    def end_imported_messages(self) -> None:
        """Mark all events so far as inherited, because `--session-file` copied them from another session."""
        self.turns.end_if_finished(otherwise=Status.INTERRUPTED)
        self.out.mark_inherited()
        self.imported_at = None

    # Rewinds and compactions

    def read_rewind(self, message_id: Any) -> None:
        """Note a rewind. It is applied later, because the next message may show that the user did not ask for it."""
        # Gemini CLI also rewinds by itself, to forget a request that was cancelled or that failed.
        if not self.just_cancelled:
            first_event = self.first_event_by_id_hash.get(_hash_id(message_id), 1)
            self.pending_rewind = min(first_event, self.pending_rewind or first_event)
        self.just_cancelled = False
        self.end_copies()

    def apply_pending_rewind(self) -> None:
        """If a rewind is pending, end the turn and mark the rewound events as undone."""
        if self.pending_rewind:
            self.turns.end_if_finished(otherwise=Status.ABORTED)
            self.out.undo(self.pending_rewind)
            self.pending_rewind = None

    def end_copies(self) -> None:
        """Stop treating messages as the copies that follow a compaction."""
        self.in_copies = False
        self.last_skipped_prompt = None

    def skip_if_copy(self, message: Json) -> bool:
        """Return True for a message that a compaction copied.

        The first message that is not a copy ends the copies. A prompt that was skipped just before it is then recorded.
        """
        type = message.get("type")
        if type == "user":
            self.last_skipped_prompt = message
            # A rewind to the copy of a prompt must undo the original turn.
            if turn_id := self.turn_by_prompt.get(preview(prompts.split_user_text(message).typed)):
                self.first_event_by_id_hash[_hash_id(message.get("id"))] = turn_id
            return True
        if type == "gemini" and not lines.is_from_model(message):
            self.last_skipped_prompt = None
            return True
        # A rewritten file has no `$patch` after the copies. A real answer shows that the prompt before it was new.
        prompt = self.last_skipped_prompt
        self.end_copies()
        if prompt:
            with self.out.at_time(as_time(prompt.get("timestamp"))):
                self.read_user_message(prompt)
        return False

    # Messages

    def read_message(self, message: Json) -> None:
        """Record a new message, or what a known one has gained. Copies that follow a compaction are skipped.

        A new message first applies any pending rewind. The paths in tool calls may set the working directory.
        """
        out = self.out
        message_id = as_text(message.get("id"))
        if message_id and _hash_id(message_id) in self.first_event_by_id_hash:
            self.replies.record_additions(message_id, message)
        else:
            if message.get("type") == "error" and self.turns.is_working:
                self.pending_rewind = None  # Gemini CLI made that rewind itself, to drop the failed request
            self.apply_pending_rewind()
            if self.imported_at and (out.time or 0) >= self.imported_at:
                self.end_imported_messages()
            self.first_event_by_id_hash[_hash_id(message_id)] = out.head.event_count + 1
            if not (self.in_copies and self.skip_if_copy(message)):
                self.read_new_message(message_id, message)
        if not out.head.cwd:
            for call in as_objects(message.get("toolCalls")):
                self.update_cwd([value for name, value in as_object(call.get("args")).items() if "path" in name])

    def read_new_message(self, message_id: str, message: Json) -> None:
        """Record a message according to its type. A reply that no model wrote becomes context."""
        type = message.get("type")
        self.just_cancelled = False
        if type == "user":
            self.read_user_message(message)
        elif type == "gemini" and lines.is_from_model(message):
            self.replies.record_new(message_id, message)
        elif type == "gemini":
            if text := lines.text_in(message.get("content")):
                self.out.event(Kind.CONTEXT, text, "made-up-reply")
        elif type == "error":
            self.turns.record_error(lines.text_in(message.get("content")))
        elif type in ("info", "warning"):
            self.read_info(message_id, lines.text_in(message.get("content")))
        else:
            self.out.event(Kind.UNKNOWN, label=lines.type_of(message))

    def read_info(self, message_id: str, text: str) -> None:
        """Record an info or warning as a note. It may also cancel the turn, or mark the time of an import."""
        if text == CANCELLED:
            self.turns.cancel()
            self.just_cancelled = self.turns.pending_status is Status.ABORTED
        elif message_id.startswith("import-"):
            self.imported_at = self.out.time
        if text:
            self.out.event(Kind.NOTE, text)

    def read_user_message(self, message: Json) -> None:
        """Record a message of type "user": tool results, a compaction, a shell command or a prompt."""
        out = self.out
        parts = parts_of(message.get("content"))
        texts = texts_of(parts)
        text = "\n".join(texts)
        self.turns.input_ready_at = out.time
        if lines.has_tool_results(parts):
            self.read_texts_beside_results(texts)
        elif prompts.SUMMARY.match(text):
            self.turns.end_if_finished()
            out.compaction(text)
            self.in_copies = True
        elif shell := prompts.SHELL_COMMAND.fullmatch(text):
            self.turns.end_if_finished(otherwise=Status.INTERRUPTED)
            out.event(Kind.COMMAND, f"!{shell['command']}")
            out.event(Kind.COMMAND, shell["output"], "output")
        else:
            self.read_prompt(message, images_in(parts))

    def read_texts_beside_results(self, texts: list[str]) -> None:
        """Record what the user typed and what background commands reported while the tools ran."""
        for text in texts:
            if steering := prompts.STEERING.match(text):
                self.out.prompt(steering[1])
        for text in texts:
            if text.startswith(background.NOTIFICATION_START):
                self.record_context(prompts.BACKGROUND_COMMAND, text)

    def read_prompt(self, message: Json, images: list[Any]) -> None:
        """Start a turn with the typed text or images, if there are any, and record the context that was added.

        A request to continue reopens the last turn. The paths in the context may set the working directory.
        """
        out = self.out
        typed, context, file_contents = prompts.split_user_text(message)
        if typed and self.is_subagent and out.open_turn:
            # The user cannot type to a subagent, so this is Gemini CLI telling it to finish.
            context = [(prompts.NUDGE, typed), *context]
            typed = ""
        if typed or images:
            self.turns.end_if_finished()
            turn = out.start_turn()
            self.first_event_by_id_hash[_hash_id(message.get("id"))] = turn.id
            if typed:
                put_bounded(self.turn_by_prompt, preview(typed), turn.id, MAX_REMEMBERED_PROMPTS)
            out.prompt(typed, [out.inline_image(image) for image in images])
        for label, text in context:
            if label == prompts.NUDGE:
                self.turns.resume()
            self.record_context(label, text)
        if file_contents:
            out.event(Kind.COMMAND, file_contents, "output")
        self.update_cwd([file_contents, *(text for _, text in context)])

    def record_context(self, label: str, text: str) -> None:
        """Record a text as context. If it tells of a background command's end, also update that command's call."""
        self.out.event(Kind.CONTEXT, text, label)
        self.replies.processes.report(background.updates_from_notification(text))


def _hash_id(message_id: Any) -> int:
    return xxh3_64_intdigest(as_text(message_id).encode())
