"""OpenClaw, in files and in SQLite. Its entries are Pi's with differences, and only those are here."""
