"""Model calls: what was requested, the attempts that failed, and the reply or summary that came of them."""

from collections.abc import Callable
from typing import Any

from sessions_app.agents.dsh.calls import Calls
from sessions_app.agents.dsh.stream import Stream
from sessions_app.lib.json_values import as_int, as_list, as_object, as_objects, as_text, dig, text_of
from sessions_app.recorder import Billing, Recorder, Tokens
from sessions_app.transcript import Json, Kind, Purpose


class Replies:
    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out, self.calls = out, calls
        self.stream = Stream()
        self.requested = ""  # the model
        self.requested_provider = ""
        self.answered = False  # once a model has, a mere request no longer names the session's model
        self.streaming = self.overtaken = ""  # the step of the latest chunk, and one that the next step cut into

    def step_start(self, data: Json) -> None:
        self.overtaken = self.streaming if self.stream.usage else self.overtaken
        self.settle_step()
        step = self.out.start_step()
        step.model = self.requested or step.model

    def step_end(self, data: Json) -> None:
        self.settle_step()
        self.out.end_step()

    def settle_step(self) -> None:
        self.abandon_attempt()
        self.calls.record_unstarted()

    def request_header(self, data: Json) -> None:
        self.request(as_object(dig(data, "header", "config")))
        if system := as_text(dig(data, "header", "system")):
            self.out.event(Kind.CONTEXT, system, "system-prompt")

    def request_context(self, data: Json) -> None:
        self.out.context_window = as_int(data.get("contextWindow"))
        self.request(data)

    def request(self, config: Json) -> None:
        self.requested = as_text(config.get("model")) or self.requested
        self.requested_provider = as_text(config.get("provider")) or self.requested_provider
        if not self.answered:
            self.out.head.model, self.out.head.provider = self.requested, self.requested_provider
        if self.out.step:
            self.out.step.model = self.requested
        self.out.event(Kind.SETTING, self.requested, self.out.type)

    def chunk(self, data: Json) -> None:
        self.streaming = _step_key(data)
        self.stream.add_chunk(self.out.time, as_object(data.get("chunk")))
        if self.stream.failure is not None:
            self.abandon_attempt()

    def attempt(self, data: Json) -> None:
        self.stream.add_items(data.get("stream"))
        self.abandon_attempt()

    def take_stream(self) -> Stream:
        stream, self.stream = self.stream, Stream()
        if (step := self.out.step) and (began := stream.beginnings()):
            step.first_token_at = step.first_token_at or min(began.values())
            step.text_at, step.arguments_at = began.get("text"), began.get("arguments")
        return stream

    def abandon_attempt(self) -> None:
        """Keep what an attempt streamed and cost, though it never became a message."""
        if self.stream.empty:
            return
        out, stream = self.out, self.take_stream()
        out.reasoning(stream.text("reasoning"), pace=stream.pace())
        if text := stream.text("text").strip():
            out.event(Kind.DRAFT, text)
        if stream.usage:
            key, billing = self.usage_key(self.streaming), Billing(self.requested_provider)
            out.usage(_tokens(stream.usage), Purpose.ATTEMPT, self.requested, key, billing)
        # Any other failure is told by the retry or the turn's end that follows.
        if stream.failure and stream.failure.get("code") == "CONTEXT_WINDOW_EXCEEDED":
            out.retry(failure_text(stream.failure), label="CONTEXT_WINDOW_EXCEEDED")

    def usage_key(self, step_key: str) -> str:
        """The message of an overtaken step may yet come, and its figure then replaces the streamed one."""
        return step_key if step_key == self.overtaken else ""

    def assistant_message(self, data: Json) -> None:
        out, message = self.out, as_object(data.get("message")) or data
        source = as_object(message.get("source")) or as_object(data.get("provenance"))
        out.replied(source.get("model") or self.requested)
        out.head.provider = as_text(source.get("provider")) or self.requested_provider
        self.answered = True
        self.stream.add_items(data.get("stream"))
        stream, blocks = self.take_stream(), as_objects(message.get("content"))
        thoughts = (as_text(block.get("text")) for block in blocks if block.get("type") == "reasoning")
        out.reasoning("\n\n".join(thoughts), pace=stream.pace())
        out.reply(text_of(blocks), cut_short=data.get("interrupted") is True or stream.out_of_tokens)
        out.usage(_tokens(data.get("usage") or stream.usage), key=self.usage_key(_step_key(data)))
        self.calls.unstarted += (block for block in blocks if block.get("type") == "tool-call")

    def retry(self, data: Json) -> None:
        self.abandon_attempt()
        self.out.retry(failure_text(data.get("failure")), data.get("delayMs"), as_text(dig(data, "failure", "code")))

    def summary(self, data: Json) -> None:
        seqs = [seq for value in as_list(data.get("shadowedSeqs")) for seq in _seqs(value)]
        self.out.compaction(text_of(data.get("summary")), tokens=data.get("shadowedTokenCount"), seqs=seqs)
        billing = Billing(data.get("provider"))
        self.out.usage(_tokens(data.get("usage")), Purpose.COMPACTION, data.get("model"), billing=billing)

    def compaction_end(self, data: Json) -> None:
        error = as_text(data.get("error")) or failure_text(data.get("error"))
        self.out.event(Kind.ERROR if error else Kind.NOTE, error)


HANDLERS: dict[str, Callable[[Replies, Json], None]] = {
    "assistant/attempt": Replies.attempt,
    "assistant/chunk": Replies.chunk,
    "assistant/message": Replies.assistant_message,
    "compaction/end": Replies.compaction_end,
    "compaction/summary": Replies.summary,
    "llm/retry": Replies.retry,
    "request/context": Replies.request_context,
    "request/header": Replies.request_header,
    "step/end": Replies.step_end,
    "step/start": Replies.step_start,
}


def _step_key(data: Json) -> str:
    return f"{as_int(data.get('turn'))}.{as_int(data.get('step'))}"


def _tokens(usage: Any) -> Tokens:
    names = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens")
    return Tokens(*map(as_object(usage).get, names))


def failure_text(failure: Any) -> str:
    message, status = as_text(dig(failure, "message")) or as_text(dig(failure, "code")), as_int(dig(failure, "status"))
    return f"{message} (HTTP {status})" if status and str(status) not in message else message


def _seqs(value: Any) -> list[int]:
    """One seq, or the two ends of a range."""
    return [seq for seq in map(as_int, as_list(value) or [value]) if seq is not None]
