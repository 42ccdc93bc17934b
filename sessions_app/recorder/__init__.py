"""Build a transcript from what a reader reports.

`Recorder` is a chain of four classes, each adding to the one before: events, turns, messages and tools.
"""

from sessions_app.recorder.events import LinePosition, Outbox, preview, put_bounded
from sessions_app.recorder.messages import Billing, Tokens
from sessions_app.recorder.tools import Recorder

__all__ = ["Billing", "LinePosition", "Outbox", "Recorder", "Tokens", "preview", "put_bounded"]
