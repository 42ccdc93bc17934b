"""What a tool's output says once its wrapping is off."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sessions_app.agents.codex.javascript import unescape
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig, dump, parse_or_none, text_of
from sessions_app.recorder import Recorder
from sessions_app.recorder.diffs import Change
from sessions_app.transcript import ToolCall, ToolKind

# Only the header is trusted: what follows "Output:" can say anything.
HEADER = re.compile(r"(?:Chunk ID|Wall time|Exit code|Process|Script)\b.*\n(?:.*\n){0,6}?Output:\n?")
# Version 0.118 first repeats the command, which can have many lines.
REPEATED_COMMAND = re.compile(r"Command: .*?\n(?=(?:Chunk ID: [^\n]*\n)?Wall time: \d)", re.DOTALL)
EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
RUNNING = re.compile(r"^(?:Process running with session|Script running with cell) ID (\S+)", re.MULTILINE)
WALL_TIME = re.compile(r"^Wall time:? (\d{1,9}(?:\.\d+)?) seconds", re.MULTILINE)
ABORTED = re.compile(r"(?:Wall time.*\n)?aborted(?: by user|\Z)")
NOT_RUN = re.compile(r"failed to parse function arguments|unsupported (?:custom tool )?call")
FAILED = re.compile(r"(?:\w+ ){0,2}(?:failed|rejected|error:)|unable to |approval policy is ", re.IGNORECASE)

# The output of any tool can begin with one of these refusals.
REFUSED_ANY_TOOL = re.compile(
    r"(?:Command|Tool call) blocked by PreToolUse hook"
    r"|This action was rejected due to unacceptable risk"
    r"|user (?:rejected|cancelled) MCP tool call"
    r"|MCP tool call blocked by "
)
# These are looked for inside a failure of Codex's own tools. The person or the automatic reviewer said no:
DENIED = re.compile(r"rejected by user(?! approval settings)|rejected due to unacceptable risk|^user \w+ MCP tool call")
# A rule said no, and nobody was asked:
FORBIDDEN = re.compile(r'^patch rejected|^approval policy is |` rejected: |message: "Rejected\(')

# A command that fails in the sandbox is reported as a Rust value, at times quoted inside another one.
SANDBOX_EXIT = re.compile(r"ExecToolCallOutput \{ exit_code: (-?\d{1,10})")
SANDBOX_OUTPUT = re.compile(r'aggregated_output: StreamOutput \{ text: (\\?)"')

SCRIPT_ERROR = "Script error:\n"
CIPHERTEXT = re.compile(r"gAAAA[\w=-]{20,}")
RUN_BY_CODEX = (ToolKind.SHELL, ToolKind.EDIT, ToolKind.WRITE)
# When these succeed they answer in JSON, so plain words are a complaint.
JSON_TOOLS = (
    "spawn_agent", "wait_agent", "send_input", "close_agent", "resume_agent", "list_agents", "request_user_input",
)  # fmt: skip


@dataclass(slots=True)
class Ending:
    text: str = ""
    exit_code: int | None = None
    error: bool = False
    rejected: bool = False
    asked: bool = False  # the refusal answered a request for approval
    aborted: bool = False
    running: str = ""  # the process or script that goes on, by the id that later calls use
    took_ms: int | None = None
    changes: Sequence[Change] = ()
    printed: Sequence[str] = ()  # by a script, one part for each time that it printed
    thrown: str = ""  # the exception that ended a script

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
    command = REPEATED_COMMAND.match(text) if own else None
    header = HEADER.match(text, command.end() if command else 0)
    if header and own:
        return _headed(header[0], text[header.end() :], output)
    if header and header[0].startswith("Wall time"):
        ending = _plain(name, text[header.end() :], own=False)
        ending.took_ms = _wall_time(header[0])
        return ending
    if text.startswith("{"):
        return _from_json(text) if own or name == "wait_agent" else Ending(text)
    return _plain(name, text, own=own)


def read_failure(text: str) -> Ending:
    """What one of Codex's own tools says in place of a result."""
    exited, output = SANDBOX_EXIT.search(text), SANDBOX_OUTPUT.search(text)
    if exited and output:
        quote = output[1] + '"'
        printed = unescape(text[output.end() :].rpartition(f"{quote}, truncated_after_lines")[0])
        return Ending((unescape(printed) if output[1] else printed) or text, int(exited[1]), error=True)
    asked = bool(DENIED.search(text))
    rejected = asked or bool(REFUSED_ANY_TOOL.match(text) or FORBIDDEN.search(text))
    return Ending(text, error=True, rejected=rejected, asked=asked)


def _plain(name: str, text: str, *, own: bool) -> Ending:
    if REFUSED_ANY_TOOL.match(text) or ((own or name == "view_image") and FAILED.match(text)):
        return read_failure(text)
    return Ending(text, error=bool(NOT_RUN.match(text) or (text and name in JSON_TOOLS)))


def _from_json(text: str) -> Ending:
    wrapper = as_object(parse_or_none(text))
    if "output" in wrapper:
        took = milliseconds(dig(wrapper, "metadata", "duration_seconds"))
        return Ending(as_text(wrapper["output"]), as_int(dig(wrapper, "metadata", "exit_code")), took_ms=took)
    reports = "\n\n".join(map(agent_status, as_object(wrapper.get("status")).values()))
    return Ending(reports or as_text(wrapper.get("message")) or text)


def _headed(header: str, text: str, output: Any) -> Ending:
    exited, running = EXITED.search(header), RUNNING.search(header)
    ending = _script(header, text, output) if header.startswith("Script") else Ending(text)
    ending.exit_code = int(exited[1]) if exited else None
    ending.running = running[1] if running else ""
    ending.took_ms = _wall_time(header)
    return ending


def _script(header: str, text: str, output: Any) -> Ending:
    parts = [as_text(part["text"]) for part in as_objects(output) if "text" in part] or [header + text]
    first = parts[0][len(header) :]
    printed = [first, *parts[1:]] if first else parts[1:]
    ending = Ending(aborted=header.startswith("Script terminated"))
    if header.startswith("Script failed"):
        before, _, thrown = printed.pop().rpartition(SCRIPT_ERROR) if printed else ("", "", "")
        printed += [before] if before else []
        failure = read_failure(thrown)
        ending = Ending(error=True, rejected=failure.rejected, asked=failure.asked, thrown=thrown)
    ending.printed = [part for part in printed if part != "{}"]  # what a patch or a plan returns
    return ending


def _wall_time(header: str) -> int | None:
    found = WALL_TIME.search(header)
    return milliseconds(float(found[1])) if found else None


def milliseconds(seconds: Any) -> int | None:
    return as_int(seconds * 1000) if isinstance(seconds, int | float) else None


def agent_status(status: Any) -> str:
    """A word, or an object such as {"completed": the answer}."""
    return as_text(status) or "\n".join(as_text(said) or state for state, said in as_object(status).items())


def is_ciphertext(text: Any) -> bool:
    return bool(CIPHERTEXT.fullmatch(as_text(text)))


def images_in(out: Recorder, content: Any) -> list[str]:
    addresses = (as_text(part.get("image_url")) for part in as_objects(content))
    return [out.inline_image(address) for address in addresses if address.startswith("data:")]


def record_result(out: Recorder, key: str, ending: Ending, images: Sequence[str] = ()) -> ToolCall | None:
    return out.result(
        key, ending.text, error=ending.error, rejected=ending.rejected, exit_code=ending.exit_code,
        changes=ending.changes, images=images, running=bool(ending.running), ran_ms=ending.took_ms,
    )  # fmt: skip
