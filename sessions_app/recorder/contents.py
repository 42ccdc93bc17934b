"""Remember the text that a session left in its files, so that a second write counts only the lines that differ."""

from sessions_app.lib.file_identity import file_key
from sessions_app.recorder.diffs import Change, change_from_texts
from sessions_app.transcript import Operation

MAX_FILES = 32
MAX_CHARACTERS = 200_000  # of all files together, since they are part of each checkpoint


class KnownContents:
    """The current text of the files that were written most recently."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}  # by file key, the oldest first

    def diff_from_known(self, write: Change, cwd: str) -> Change:
        """Return a write of a whole file as a diff from the earlier text, or unchanged if that text is not known."""
        before = self._texts.get(file_key(write.path, cwd))
        after = _written_text(write)
        if before is None or after is None:
            return write
        return write._replace(diff=change_from_texts(write.path, before, after).diff)

    def apply_write(self, change: Change, cwd: str) -> None:
        """Remember the text of a file that was written whole."""
        self._remember(file_key(change.path, cwd), _written_text(change))

    def apply_edit(self, change: Change, cwd: str) -> None:
        """Update a known file's text by an edit. The file is forgotten if it is deleted or the edit does not fit."""
        if not self._texts:
            return
        before = self._texts.pop(file_key(change.old_path or change.path, cwd), None)
        after = None
        if before is not None and change.operation != Operation.DELETE:
            after = _apply_diff(before, change.diff)
        self._remember(file_key(change.path, cwd), after)

    def forget_files_in(self, script: str) -> None:
        """Forget the files whose names appear in a shell script, because it may have changed them."""
        if self._texts:
            script = script.lower()
            self._texts = {
                key: text for key, text in self._texts.items() if key.rpartition("/")[2].lower() not in script
            }

    def _remember(self, key: str, text: str | None) -> None:
        """Store a file's text, or forget the file if the text is None. The oldest files are dropped at the limits."""
        texts = self._texts
        texts.pop(key, None)
        if text is None or len(text) > MAX_CHARACTERS:
            return
        texts[key] = text
        while len(texts) > MAX_FILES or sum(map(len, texts.values())) > MAX_CHARACTERS:
            del texts[next(iter(texts))]


def _written_text(change: Change) -> str | None:
    """Return the file's new text if the diff is one hunk with only added lines, or else None."""
    header, _, added = change.diff.partition("\n+")
    if not header.startswith("@@") or "\n" in header or added.count("\n") != added.count("\n+"):
        return None
    return added.replace("\n+", "\n") + "\n"


def _apply_diff(text: str, diff: str) -> str | None:
    """Return the text with the diff applied, or None unless each hunk fits in exactly one place."""
    for hunk in f"\n{diff}".split("\n@@")[1:]:
        lines = hunk.split("\n")[1:]
        old = "\n".join(line[1:] for line in lines if line.startswith((" ", "-")))
        new = "\n".join(line[1:] for line in lines if line.startswith((" ", "+")))
        if not old or text.count(old) != 1:
            return None
        text = text.replace(old, new)
    return text if diff else None
