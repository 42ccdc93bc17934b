"""The parts of the database that is in use. `interface.py` explains them."""

from sessions_app.db.interface import Database, Locks, SearchIndex, Snapshots, Statements
from sessions_app.db.sqlite import database as _database
from sessions_app.db.sqlite import index as _index
from sessions_app.db.sqlite import locks as _locks
from sessions_app.db.sqlite import snapshots as _snapshots
from sessions_app.db.sqlite import statements as _statements

database: Database = _database
index: SearchIndex = _index
locks: Locks = _locks
snapshots: Snapshots = _snapshots
statements: Statements = _statements
