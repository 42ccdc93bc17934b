"""The text that a session last left in its files, so that writing a file again counts only what differs."""

from sessions_app.lib.file_identity import file_key
from sessions_app.recorder.diffs import Change, replacement
from sessions_app.transcript import Operation

MAX_FILES = 32
MAX_CHARACTERS = 200_000  # of all files together, since they are part of each checkpoint


class KnownContents:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}  # by file key, the oldest first

    def compared(self, write: Change, cwd: str) -> Change:
        """A write of a whole file, as a change from its earlier text if that is known."""
        before, after = self._texts.get(file_key(write.path, cwd)), _whole_text(write)
        if before is None or after is None:
            return write
        return write._replace(diff=replacement(write.path, before, after).diff)

    def write(self, change: Change, cwd: str) -> None:
        self._keep(file_key(change.path, cwd), _whole_text(change))

    def edit(self, change: Change, cwd: str) -> None:
        if not self._texts:
            return
        before = self._texts.pop(file_key(change.old_path or change.path, cwd), None)
        after = None if before is None or change.operation == Operation.DELETE else _patched(before, change.diff)
        self._keep(file_key(change.path, cwd), after)

    def forget_named(self, script: str) -> None:
        """A command that names a file may have changed or removed it."""
        if self._texts:
            script = script.lower()
            self._texts = {
                key: text for key, text in self._texts.items() if key.rpartition("/")[2].lower() not in script
            }

    def _keep(self, key: str, text: str | None) -> None:
        texts = self._texts
        texts.pop(key, None)
        if text is None or len(text) > MAX_CHARACTERS:
            return
        texts[key] = text
        while len(texts) > MAX_FILES or sum(map(len, texts.values())) > MAX_CHARACTERS:
            del texts[next(iter(texts))]


def _whole_text(change: Change) -> str | None:
    """The new text, if the diff is one hunk of nothing but added lines."""
    header, _, added = change.diff.partition("\n+")
    if not header.startswith("@@") or "\n" in header or added.count("\n") != added.count("\n+"):
        return None
    return added.replace("\n+", "\n") + "\n"


def _patched(text: str, diff: str) -> str | None:
    """None unless each hunk fits in exactly one place."""
    for hunk in f"\n{diff}".split("\n@@")[1:]:
        lines = hunk.split("\n")[1:]
        old = "\n".join(line[1:] for line in lines if line.startswith((" ", "-")))
        new = "\n".join(line[1:] for line in lines if line.startswith((" ", "+")))
        if not old or text.count(old) != 1:
            return None
        text = text.replace(old, new)
    return text if diff else None
