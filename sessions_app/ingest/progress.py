"""How far this process's background import has come, for pages to show."""

from dataclasses import dataclass


@dataclass
class CurrentImport:
    progress: tuple[int, int] | None = None  # sessions done, of how many

    def advance(self, done: int, total: int) -> None:
        # The few sessions of a live update are not worth a banner.
        self.progress = (done, total) if done < total and total > 3 else None


current_import = CurrentImport()
