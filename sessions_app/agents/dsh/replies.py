"""Record DSH's model calls: the request, any failed attempts, and the reply or summary."""

from collections.abc import Callable
from typing import Any

from sessions_app.agents.dsh.calls import Calls
from sessions_app.agents.dsh.stream import Stream
from sessions_app.lib.json_values import as_int, as_list, as_object, as_objects, as_text, dig, text_of
from sessions_app.recorder import Billing, Recorder, Tokens
from sessions_app.transcript import Json, Kind, Purpose


class Replies:
    """Handles the events about model calls. HANDLERS says which method gets each type."""

    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out = out
        self.calls = calls
        self.stream = Stream()
        self.requested_model = ""
        self.requested_provider = ""
        self.has_answered = False  # after the first answer, a request no longer sets the session's model
        self.streaming_step = ""  # the key of the step that the latest chunk belongs to
        self.overtaken_step = ""  # the key of a step that had no message yet when the next step started

    def on_step_start(self, data: Json) -> None:
        """Record what the last step left unfinished, and start a step with the requested model."""
        if self.stream.usage:
            self.overtaken_step = self.streaming_step
        self.flush_step()
        self.out.start_step()
        if self.requested_model:
            self.out.set_step_model(self.requested_model)

    def on_step_end(self, data: Json) -> None:
        """Record what the step left unfinished, and end it."""
        self.flush_step()
        self.out.end_step()

    def flush_step(self) -> None:
        """Record what the current step left unfinished: streamed text, and calls that never started."""
        self.record_failed_attempt()
        self.calls.record_unstarted()

    def on_request_header(self, data: Json) -> None:
        """Record a request's model as a setting, and its system prompt as context."""
        self.record_request(as_object(dig(data, "header", "config")))
        if system := as_text(dig(data, "header", "system")):
            self.out.event(Kind.CONTEXT, system, "system-prompt")

    def on_request_context(self, data: Json) -> None:
        """Set the context window, and record the request's model as a setting."""
        self.out.set_context_window(as_int(data.get("contextWindow")))
        self.record_request(data)

    def record_request(self, config: Json) -> None:
        """Record the requested model as a setting, and give it to the step and, until the first answer, the session."""
        self.requested_model = as_text(config.get("model")) or self.requested_model
        self.requested_provider = as_text(config.get("provider")) or self.requested_provider
        if not self.has_answered:
            self.out.set_session(model=self.requested_model, provider=self.requested_provider)
        self.out.set_step_model(self.requested_model)
        self.out.event(Kind.SETTING, self.requested_model, self.out.type)

    def on_chunk(self, data: Json) -> None:
        """Collect a streamed chunk. If it ends the stream with an error, record the failed attempt."""
        self.streaming_step = _step_key(data)
        self.stream.add_chunk(self.out.time, as_object(data.get("chunk")))
        if self.stream.failure is not None:
            self.record_failed_attempt()

    def on_failed_attempt(self, data: Json) -> None:
        self.stream.add_items(data.get("stream"))
        self.record_failed_attempt()

    def take_stream(self) -> Stream:
        """Return the collected stream and start a new one. The open step gets the stream's times."""
        stream = self.stream
        self.stream = Stream()
        step = self.out.step
        start_times = stream.phase_start_times()
        if step and start_times:
            self.out.set_first_token_time(step, step.first_token_at or min(start_times.values()))
            self.out.set_text_time(step, start_times.get("text"))
            self.out.set_arguments_time(step, start_times.get("arguments"))
        return stream

    def record_failed_attempt(self) -> None:
        """Record the text and the tokens of a stream that never became a message, if there is one."""
        if self.stream.is_empty:
            return
        out = self.out
        stream = self.take_stream()
        out.reasoning(stream.text("reasoning"), pace=stream.pace())
        if text := stream.text("text").strip():
            out.event(Kind.DRAFT, text)
        if stream.usage:
            key = self.usage_key(self.streaming_step)
            billing = Billing(self.requested_provider)
            out.usage(_parse_tokens(stream.usage), Purpose.ATTEMPT, self.requested_model, key, billing)
        # Any other failure is reported by the retry or the end of the turn that follows.
        if stream.failure and stream.failure.get("code") == "CONTEXT_WINDOW_EXCEEDED":
            out.retry(failure_text(stream.failure), label="CONTEXT_WINDOW_EXCEEDED")

    def usage_key(self, step_key: str) -> str:
        """Return the key for a step's usage.

        Only an overtaken step has one, so that its late message can replace it.
        """
        return step_key if step_key == self.overtaken_step else ""

    def on_assistant_message(self, data: Json) -> None:
        """Record a reply's reasoning, text and tokens. Its tool calls are only kept, until DSH starts them."""
        out = self.out
        message = as_object(data.get("message")) or data
        source = as_object(message.get("source")) or as_object(data.get("provenance"))
        out.replied(source.get("model") or self.requested_model)
        out.set_session(provider=as_text(source.get("provider")) or self.requested_provider)
        self.has_answered = True
        self.stream.add_items(data.get("stream"))
        stream = self.take_stream()
        blocks = as_objects(message.get("content"))
        thoughts = (as_text(block.get("text")) for block in blocks if block.get("type") == "reasoning")
        out.reasoning("\n\n".join(thoughts), pace=stream.pace())
        out.reply(text_of(blocks), cut_short=data.get("interrupted") is True or stream.out_of_tokens)
        out.usage(_parse_tokens(data.get("usage") or stream.usage), key=self.usage_key(_step_key(data)))
        self.calls.unstarted += (block for block in blocks if block.get("type") == "tool-call")

    def on_retry(self, data: Json) -> None:
        """Record what the failed attempt had streamed, and then the retry."""
        self.record_failed_attempt()
        self.out.retry(failure_text(data.get("failure")), data.get("delayMs"), as_text(dig(data, "failure", "code")))

    def on_compaction_summary(self, data: Json) -> None:
        """Record a compaction with its summary, and the tokens that it cost."""
        seqs = [seq for value in as_list(data.get("shadowedSeqs")) for seq in _seqs(value)]
        self.out.compaction(text_of(data.get("summary")), tokens=data.get("shadowedTokenCount"), seqs=seqs)
        billing = Billing(data.get("provider"))
        self.out.usage(_parse_tokens(data.get("usage")), Purpose.COMPACTION, data.get("model"), billing=billing)

    def on_compaction_end(self, data: Json) -> None:
        """Record the error of a compaction that failed, or else a note."""
        error = as_text(data.get("error")) or failure_text(data.get("error"))
        self.out.event(Kind.ERROR if error else Kind.NOTE, error)


HANDLERS: dict[str, Callable[[Replies, Json], None]] = {
    "assistant/attempt": Replies.on_failed_attempt,
    "assistant/chunk": Replies.on_chunk,
    "assistant/message": Replies.on_assistant_message,
    "compaction/end": Replies.on_compaction_end,
    "compaction/summary": Replies.on_compaction_summary,
    "llm/retry": Replies.on_retry,
    "request/context": Replies.on_request_context,
    "request/header": Replies.on_request_header,
    "step/end": Replies.on_step_end,
    "step/start": Replies.on_step_start,
}


def _step_key(data: Json) -> str:
    """Return the turn and step numbers of an event as one key, such as "2.1"."""
    return f"{as_int(data.get('turn'))}.{as_int(data.get('step'))}"


def _parse_tokens(usage: Any) -> Tokens:
    names = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens")
    return Tokens(*map(as_object(usage).get, names))


def failure_text(failure: Any) -> str:
    """Return a failure's message or code, with its HTTP status."""
    message = as_text(dig(failure, "message")) or as_text(dig(failure, "code"))
    status = as_int(dig(failure, "status"))
    return f"{message} (HTTP {status})" if status and str(status) not in message else message


def _seqs(value: Any) -> list[int]:
    """Return the sequence numbers in a value, which is one number or the two ends of a range."""
    return [seq for seq in map(as_int, as_list(value) or [value]) if seq is not None]
