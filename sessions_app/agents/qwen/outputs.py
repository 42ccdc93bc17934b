"""Read the files in which Qwen Code saves long outputs. The log has only their start and their end."""

import re
from dataclasses import dataclass

from sessions_app.agents.base import Log, read_file_inside
from sessions_app.recorder import Recorder

SAVED_TO_FILE = re.compile(
    r"Tool output was too large and has been truncated\.\n"
    r"The full output has been saved to: .*[/\\]([0-9a-f]{64})[/\\](.+)"  # the folder is a hash of the project's path
)


@dataclass(frozen=True)
class ChatLog(Log):
    def side_file(self, name: str) -> bytes | None:
        projects = next((folder for folder in self.path.parents if folder.name == "projects"), None)
        return read_file_inside(projects.with_name("tmp"), name) if projects else None


def load_full_output(out: Recorder, text: str) -> str:
    """Return the whole output that a truncated text stands for, or an empty string."""
    saved = SAVED_TO_FILE.match(text)
    content = out.side_file(f"{saved[1]}/{saved[2]}".replace("\\", "/")) if saved else None
    return content.decode("utf-8", "replace") if content else ""
