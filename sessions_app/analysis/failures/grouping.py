"""Make the stored record of a failed call, with the digest that its repeats in other sessions share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from xxhash import xxh3_64_intdigest

from sessions_app.analysis.audit.matching import main_commands
from sessions_app.analysis.audit.records import Run
from sessions_app.analysis.failures.causes import Cause
from sessions_app.analysis.failures.error_lines import IS_PROBE, ErrorLine, find_error_line, speaker_of
from sessions_app.analysis.failures.signatures import SHELL_PREFIX, signature_of
from sessions_app.analysis.shell.verbs import verb_first
from sessions_app.lib.paths import base_name
from sessions_app.transcript import FILE_TOOL_KINDS, CallOutput, CallStatus, ToolCall, ToolKind

MAX_MESSAGE_LENGTH = 400
MAX_MASKED_INPUT_LENGTH = 2000
DIGEST_BITS = 60  # a cursor can hold this many
# Each agent and shell has its own words for these, but the mistake and its cure are the same.
ONE_GROUP_CAUSES = {
    Cause.NOT_READ,
    Cause.CHANGED_SINCE_READ,
    Cause.TEXT_NOT_FOUND,
    Cause.TEXT_NOT_UNIQUE,
    Cause.TOO_LARGE,
    Cause.UNMATCHED_WILDCARD,
    Cause.PORT_IN_USE,
}
_REFUSAL = re.compile(r"permission denied|operation not permitted|read-only file system", re.I)
_PATH_LIKE = re.compile(r"\w[./\\]\w")
_PROGRAM_SUFFIX = re.compile(r"\.(?:exe|cmd|bat)$")


@dataclass(slots=True)
class Failure:
    """A failed call that is not ordinary work. Its texts have their secrets masked."""

    digest: int  # equal for all failures of one group
    cause: str
    name: str  # of the program, module, task or file that is missing
    signature: str
    message: str  # the line of output that the signature was made from
    event_id: int = 0  # the event that holds the result
    call_id: int | None = None
    time: int | None = None
    id: int = 0


def failure_of(output: CallOutput, runs: Sequence[Run]) -> Failure | None:
    """Return the failure that an output shows, or None if it shows success or ordinary work."""
    if output.call.is_poll and output.exit_code and output.call.subject:
        return None  # the polled command's own call gets this output too
    error = find_error_line(output, runs)
    if not error:
        return None
    from sessions_app.analysis.masking.masker import Masker  # its patterns are slow to compile

    # Masking comes first, because a secret whose digits were replaced would no longer be recognised.
    masker = Masker()
    masker.text(output.call.subject[:MAX_MASKED_INPUT_LENGTH])
    message = masker.cut_text(error.text)
    name = masker.text(_missing_name(error, output.call))
    signature = signature_of(message)
    key = _group_key(error._replace(text=message, name=name), signature, output.call)
    digest = xxh3_64_intdigest(f"{error.cause} {key}".encode(errors="replace")) >> (64 - DIGEST_BITS)
    if name and name.lower() not in signature.lower():
        signature = f"{signature} ({name})"
    return Failure(digest, error.cause, name, signature, message[:MAX_MESSAGE_LENGTH])


def failures_like(error_text: str) -> list[Failure]:
    """Return the failures that this text would be as the output of a command and of another tool."""
    failures = []
    for kind, exit_code in ((ToolKind.SHELL, 1), (ToolKind.OTHER, None)):
        call = ToolCall(0, None, None, None, "", "", kind, "program", None)
        failures.append(failure_of(CallOutput(0, call, error_text, CallStatus.ERROR, exit_code, running=False), []))
    return [failure for failure in failures if failure]


def _missing_name(error: ErrorLine, call: ToolCall) -> str:
    if error.cause == Cause.MISSING_PROGRAM:
        return _PROGRAM_SUFFIX.sub("", base_name(error.name.replace("\\", "/")))
    if error.cause == Cause.TIMEOUT:
        # Every timeout has the same message, so the command says which one it is.
        commands = main_commands(call.subject)
        return " ".join(verb_first(commands[-1].words)[:2]).lower() if commands else ""
    if error.cause in (Cause.MISSING_FILE, Cause.IS_FOLDER):
        return base_name(_guessed_path(error, call))
    return error.name


def _guessed_path(error: ErrorLine, call: ToolCall) -> str:
    """Return the path that the agent tried to look at, if that is all it did.

    A wrong guess is ordinary work. It becomes a pattern only when the same file is guessed wrong again.
    """
    if call.kind != ToolKind.SHELL:
        return call.subject.partition("\n")[0] if call.kind in FILE_TOOL_KINDS else ""
    looks = [command for command in main_commands(call.subject) if IS_PROBE.search(command.line)]
    paths = [word for command in looks for word in command.words[1:] if _PATH_LIKE.search(word)]
    return next((path for path in paths if base_name(path) in error.text), "")


def _group_key(error: ErrorLine, signature: str, call: ToolCall) -> str:
    """Return the text that decides which failures of one cause belong together."""
    if error.name:
        return error.name.lower()
    if error.cause in ONE_GROUP_CAUSES:
        return ""
    refusal = _REFUSAL.search(error.text)
    speaker = speaker_of(error.text)
    if error.cause == Cause.PERMISSION and refusal and speaker and not SHELL_PREFIX.match(error.text):
        # One program words the same refusal differently for each file that it tries to write.
        return f"{speaker.replace('fatal', 'error')} {refusal[0].lower()}"
    if error.cause == Cause.BLOCKED:
        # The rest of the message quotes the command that was blocked.
        return re.split(r"""['"`]|<n>""", signature.replace("'<path>'", ""))[0].lower()
    return signature.lower().rstrip(".。")
