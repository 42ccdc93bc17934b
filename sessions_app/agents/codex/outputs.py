"""Parse a tool's output: remove Codex's header, and find the exit code and any failure."""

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

BLOCKED_BY_HOOK = re.compile(r"(?:Command|Tool call) blocked by PreToolUse hook")
# The output of any tool can begin with one of these refusals.
REFUSED_ANY_TOOL = re.compile(
    BLOCKED_BY_HOOK.pattern + r"|This action was rejected due to unacceptable risk"
    r"|user (?:rejected|cancelled) MCP tool call"
    r"|MCP tool call blocked by "
)
# These are looked for inside a failure of Codex's own tools. The user or the automatic reviewer said no:
DENIED = re.compile(r"rejected by user(?! approval settings)|rejected due to unacceptable risk|^user \w+ MCP tool call")
# A rule said no, and nobody was asked:
FORBIDDEN = re.compile(r'^patch rejected|^approval policy is |` rejected: |message: "Rejected\(')

# A command that fails in the sandbox is reported as a Rust value, at times quoted inside another one.
SANDBOX_EXIT = re.compile(r"ExecToolCallOutput \{ exit_code: (-?\d{1,10})")
SANDBOX_OUTPUT = re.compile(r'aggregated_output: StreamOutput \{ text: (\\?)"')

SCRIPT_ERROR = "Script error:\n"
CIPHERTEXT = re.compile(r"gAAAA[\w=-]{20,}")
BUILT_IN_KINDS = (ToolKind.SHELL, ToolKind.EDIT, ToolKind.WRITE)
# When these tools succeed they answer in JSON, so plain text is an error message.
JSON_TOOLS = (
    "spawn_agent", "wait_agent", "send_input", "close_agent", "resume_agent", "list_agents", "request_user_input",
)  # fmt: skip


@dataclass(slots=True)
class CallResult:
    """What is known about how a tool call ended."""

    text: str = ""
    exit_code: int | None = None
    error: bool = False
    rejected: bool = False
    asked: bool = False  # the refusal answered a request for approval
    aborted: bool = False
    running: str = ""  # the id of the process or script that keeps running, which later calls use
    took_ms: int | None = None
    changes: Sequence[Change] = ()
    printed: Sequence[str] = ()  # what a script printed, with one part for each print
    thrown: str = ""  # the exception that ended a script

    @property
    def failed(self) -> bool:
        return bool(self.exit_code or self.error or self.rejected)


def parse_output(name: str, kind: str, output: Any) -> CallResult:
    """Return the result in a tool's output. `name` and `kind` are those of the call."""
    if isinstance(output, dict):
        return CallResult(text_of(output.get("content")) or dump(output), error=output.get("success") is False)
    text = text_of(output)
    if ABORTED.match(text):
        return CallResult(text, error=True, aborted=True)
    built_in = kind in BUILT_IN_KINDS or name in ("write_stdin", "exec", "wait")
    command = REPEATED_COMMAND.match(text) if built_in else None
    header = HEADER.match(text, command.end() if command else 0)
    if header and built_in:
        return _parse_with_header(header[0], text[header.end() :], output)
    if header and header[0].startswith("Wall time"):
        result = _parse_plain(name, text[header.end() :], built_in=False)
        result.took_ms = _wall_time_ms(header[0])
        return result
    if text.startswith("{"):
        return _parse_json(text) if built_in or name == "wait_agent" else CallResult(text)
    return _parse_plain(name, text, built_in=built_in)


def parse_failure(text: str) -> CallResult:
    """Return the result for an error message of one of Codex's own tools: a sandbox failure, a refusal or an error."""
    exited = SANDBOX_EXIT.search(text)
    output = SANDBOX_OUTPUT.search(text)
    if exited and output:
        quote = output[1] + '"'
        printed = unescape(text[output.end() :].rpartition(f"{quote}, truncated_after_lines")[0])
        if output[1]:  # the value was quoted twice
            printed = unescape(printed)
        return CallResult(printed or text, int(exited[1]), error=True)
    asked = bool(DENIED.search(text))
    rejected = asked or bool(REFUSED_ANY_TOOL.match(text) or FORBIDDEN.search(text))
    return CallResult(text, error=True, rejected=rejected, asked=asked)


def _parse_plain(name: str, text: str, *, built_in: bool) -> CallResult:
    """Return the result for an output without a header. Only its wording can show a failure."""
    if REFUSED_ANY_TOOL.match(text) or ((built_in or name == "view_image") and FAILED.match(text)):
        return parse_failure(text)
    return CallResult(text, error=bool(NOT_RUN.match(text) or (text and name in JSON_TOOLS)))


def _parse_json(text: str) -> CallResult:
    """Return the result for a JSON output, which holds a command's output or the status of subagents."""
    wrapper = as_object(parse_or_none(text))
    if "output" in wrapper:
        took = seconds_to_ms(dig(wrapper, "metadata", "duration_seconds"))
        return CallResult(as_text(wrapper["output"]), as_int(dig(wrapper, "metadata", "exit_code")), took_ms=took)
    reports = "\n\n".join(map(agent_status, as_object(wrapper.get("status")).values()))
    return CallResult(reports or as_text(wrapper.get("message")) or text)


def _parse_with_header(header: str, text: str, output: Any) -> CallResult:
    """Return the result for an output whose header gives the exit code, the process id and the run time."""
    exited = EXITED.search(header)
    running = RUNNING.search(header)
    result = _parse_script_output(header, text, output) if header.startswith("Script") else CallResult(text)
    result.exit_code = int(exited[1]) if exited else None
    result.running = running[1] if running else ""
    result.took_ms = _wall_time_ms(header)
    return result


def _parse_script_output(header: str, text: str, output: Any) -> CallResult:
    """Return a script's result, with what it printed and the exception that ended it."""
    parts = [as_text(part["text"]) for part in as_objects(output) if "text" in part] or [header + text]
    first = parts[0][len(header) :]
    printed = [first, *parts[1:]] if first else parts[1:]
    result = CallResult(aborted=header.startswith("Script terminated"))
    if header.startswith("Script failed"):
        before, _, thrown = printed.pop().rpartition(SCRIPT_ERROR) if printed else ("", "", "")
        if before:
            printed.append(before)
        failure = parse_failure(thrown)
        result = CallResult(error=True, rejected=failure.rejected, asked=failure.asked, thrown=thrown)
    result.printed = [part for part in printed if part != "{}"]  # what a patch or a plan returns
    return result


def _wall_time_ms(header: str) -> int | None:
    """Return the run time that an output's header gives, or None."""
    found = WALL_TIME.search(header)
    return seconds_to_ms(float(found[1])) if found else None


def seconds_to_ms(seconds: Any) -> int | None:
    return as_int(seconds * 1000) if isinstance(seconds, int | float) else None


def agent_status(status: Any) -> str:
    """Return a subagent's status as text. It is logged as a word, or as an object such as {"completed": answer}."""
    return as_text(status) or "\n".join(as_text(said) or state for state, said in as_object(status).items())


def is_ciphertext(text: Any) -> bool:
    """Return whether a value is one of Codex's encrypted texts, which must never be shown."""
    return bool(CIPHERTEXT.fullmatch(as_text(text)))


def save_images(out: Recorder, content: Any) -> list[str]:
    """Store the pictures in a message's content, and return their names."""
    addresses = (as_text(part.get("image_url")) for part in as_objects(content))
    return [out.inline_image(address) for address in addresses if address.startswith("data:")]


def record_result(out: Recorder, key: str, result: CallResult, images: Sequence[str] = ()) -> ToolCall | None:
    """Pass a result to the recorder, and return its call if that is known."""
    return out.result(
        key,
        result.text,
        error=result.error,
        rejected=result.rejected,
        by_hook=result.rejected and bool(BLOCKED_BY_HOOK.match(result.text)),
        exit_code=result.exit_code,
        changes=result.changes,
        images=images,
        running=bool(result.running),
        ran_ms=result.took_ms,
    )
