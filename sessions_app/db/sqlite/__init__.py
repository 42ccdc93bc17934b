"""The store as one SQLite file. Only this package knows SQLite's dialect."""
