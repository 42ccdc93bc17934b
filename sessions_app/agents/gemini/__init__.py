"""Gemini CLI. Current releases write JSON lines, and older ones wrote a single JSON document."""
