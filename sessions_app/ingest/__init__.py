"""Finds what changed, has workers read it, and writes it."""
