"""Store records and read them back. `interface.py` lists what differs between SQLite and PostgreSQL."""
