"""Runs: start one, follow it in a thread, stop it, and notice when it was lost."""
