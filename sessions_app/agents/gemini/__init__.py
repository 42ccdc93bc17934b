"""Gemini CLI: the JSON lines of today, and the single JSON document before them."""
