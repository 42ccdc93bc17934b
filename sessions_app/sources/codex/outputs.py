"""What a tool's output says once its wrapping is off."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sessions_app.sources.diffs import Change
from sessions_app.sources.recording import Recorder
from sessions_app.sources.values import as_int, as_object, as_objects, as_text, dig, dump, parse_or_none, text_of
from sessions_app.transcript import ToolKind

# Only the header is trusted: what follows "Output:" can say anything.
HEADER = re.compile(r"(?:Chunk ID|Wall time|Exit code|Process|Script)\b.*\n(?:.*\n){0,6}?Output:\n?")
EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
RUNNING = re.compile(r"^(?:Process running with session|Script running with cell) ID (\S+)", re.MULTILINE)
ABORTED = re.compile(r"(?:Wall time.*\n)?aborted(?: by user|\Z)")
NOT_RUN = re.compile(r"failed to parse function arguments|unsupported (?:custom tool )?call")
FAILED = re.compile(r"(?:\w+ ){0,2}(?:failed|rejected|error:)|unable to |approval policy is ", re.IGNORECASE)
REFUSAL = "rejected by user"
CIPHERTEXT = re.compile(r"gAAAA[\w=-]{20,}")
RUN_BY_CODEX = (ToolKind.SHELL, ToolKind.EDIT, ToolKind.WRITE)


@dataclass(slots=True)
class Ending:
    text: str = ""
    exit_code: int | None = None
    error: bool = False
    rejected: bool = False
    aborted: bool = False
    running: str = ""  # the process or script that goes on, by the id that later calls use
    took_ms: int | None = None
    changes: Sequence[Change] = ()

    @property
    def failed(self) -> bool:
        return bool(self.exit_code or self.error or self.rejected)


def read_output(name: str, kind: str, output: Any) -> Ending:
    if isinstance(output, dict):
        return Ending(text_of(output.get("content")) or dump(output), error=output.get("success") is False)
    text = text_of(output)
    if ABORTED.match(text):
        return Ending(text, error=True, aborted=True)
    own = kind in RUN_BY_CODEX or name in ("write_stdin", "exec", "wait")
    if own and (header := HEADER.match(text)):
        return _headed(header[0], text[header.end() :], output)
    if text.startswith("{"):
        wrapper = as_object(parse_or_none(text)) if own or name == "wait_agent" else {}
        if "output" in wrapper:
            seconds = dig(wrapper, "metadata", "duration_seconds")
            took = as_int(seconds * 1000) if isinstance(seconds, int | float) else None
            return Ending(as_text(wrapper["output"]), as_int(dig(wrapper, "metadata", "exit_code")), took_ms=took)
        reports = "\n\n".join(map(agent_status, as_object(wrapper.get("status")).values()))
        return Ending(reports or as_text(wrapper.get("message")) or text)
    known = own or kind == ToolKind.DELEGATE or name == "view_image"
    error = bool(NOT_RUN.match(text) or (known and FAILED.match(text)))
    return Ending(text, error=error, rejected=error and REFUSAL in text)


def _headed(header: str, text: str, output: Any) -> Ending:
    exited, running = EXITED.search(header), RUNNING.search(header)
    ending = Ending(text, int(exited[1]) if exited else None, running=running[1] if running else "")
    if header.startswith("Script"):
        parts = [as_text(part.get("text")).removeprefix(header) for part in as_objects(output)] or [text]
        printed = [_printed(part) for part in parts]
        ending.text = "\n".join(part.text for part in printed if part.text)
        thrown = header.startswith("Script failed")
        ending.error = thrown or any(part.failed for part in printed)
        ending.rejected = thrown and REFUSAL in text
    return ending


def _printed(text: str) -> Ending:
    """Scripts often print a command's whole result object."""
    result = as_object(parse_or_none(text)) if text.startswith("{") else {}
    if "wall_time_seconds" in result and "output" in result:
        return Ending(as_text(result["output"]), as_int(result.get("exit_code")))
    return Ending("" if text == "{}" else text)


def agent_status(status: Any) -> str:
    """A word, or an object such as {"completed": the answer}."""
    return as_text(status) or "\n".join(as_text(said) or state for state, said in as_object(status).items())


def is_ciphertext(text: Any) -> bool:
    return bool(CIPHERTEXT.fullmatch(as_text(text)))


def images_in(out: Recorder, content: Any) -> list[str]:
    addresses = (as_text(part.get("image_url")) for part in as_objects(content))
    return [out.inline_image(address) for address in addresses if address.startswith("data:")]
