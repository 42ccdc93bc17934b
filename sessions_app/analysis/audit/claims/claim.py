"""What a reply says about one kind of check."""

from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check


class Claim(NamedTuple):
    text: str  # the sentence, without Markdown marks
    check: Check | None  # None: it does not say which
    count: int | None = None  # type: ignore[assignment]  # of tests said to pass; it hides tuple.count
    partial: bool = False  # it speaks only of some tests, such as the new ones
    command: str = ""  # the command that it names in backticks
    admits_failures: bool = False  # the reply also says that some checks of this kind still fail
    secondhand: bool = False  # the run was someone else's, or of an earlier state
