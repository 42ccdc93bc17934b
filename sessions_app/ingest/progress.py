"""The progress of this process's background import, which pages show in a banner."""

from dataclasses import dataclass

# A live update of a few sessions is over too soon to need a banner.
MIN_SESSIONS_FOR_BANNER = 4


@dataclass
class CurrentImport:
    progress: tuple[int, int] | None = None  # sessions done and their total, or None to show no banner

    def advance(self, done: int, total: int) -> None:
        """Record that `done` of `total` sessions have been imported."""
        self.progress = (done, total) if done < total and total >= MIN_SESSIONS_FOR_BANNER else None


current_import = CurrentImport()
