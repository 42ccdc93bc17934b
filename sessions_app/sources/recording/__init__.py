"""Builds a transcript from a reader's account of what happened, in layers: events, turns, messages and tools."""

from sessions_app.sources.recording.events import Outbox, Place, hold, preview
from sessions_app.sources.recording.messages import Billing, Tokens
from sessions_app.sources.recording.tools import Recorder

__all__ = ["Billing", "Outbox", "Place", "Recorder", "Tokens", "hold", "preview"]
