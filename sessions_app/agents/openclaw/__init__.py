"""OpenClaw, in files and in SQLite. Its format is based on Pi's, and this package has only the differences."""
