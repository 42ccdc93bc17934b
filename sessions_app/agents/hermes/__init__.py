"""Hermes Agent: its state database, and the files that older releases keep beside it."""
