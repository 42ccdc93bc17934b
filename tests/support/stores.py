"""Give each test's data folder a store of its own, in the database that the tests run on.

That is SQLite, or PostgreSQL if DSHVIZ_TEST_DATABASE_URL names a server on which the tests may create databases.
"""

import os
import shutil
from itertools import count
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection, connections

from sessions_app.db.sqlite.database import disconnect
from sessions_app.db.store import database
from tests.settings import SERVER_URL

sqlite_only = pytest.mark.skipif(bool(SERVER_URL), reason="it is about the SQLite file")
postgres_only = pytest.mark.skipif(not SERVER_URL, reason="it needs DSHVIZ_TEST_DATABASE_URL")


class Stores:
    def use(self, folder):
        """Make this process use the store of a data folder."""
        disconnect()
        connections["workspace"].close()
        settings.DATA_DIR = folder
        connection.settings_dict["NAME"] = self.name_of(folder)
        connections["workspace"].settings_dict["NAME"] = folder / "workspace.sqlite3"

    def environment(self, folder):
        """Return the variables that make another process use the store of a data folder."""
        return {"DSHVIZ_DATA_DIR": str(folder)}

    def end_test(self, test_folder):
        disconnect()
        connections["workspace"].close()

    def close(self):
        pass


class SqliteStores(Stores):
    """Each store is a copy of an empty one. It is a real file, so that workers and servers can open it too."""

    def __init__(self):
        database.prepare_store()
        connection.close()
        self.empty_file = connection.settings_dict["NAME"]

    def name_of(self, folder):
        return folder / "dshviz.sqlite3"

    def create(self, folder):
        shutil.copyfile(self.empty_file, self.name_of(folder))
        self.use(folder)


class PostgresStores(Stores):
    """Each store is a copy of an empty database."""

    def __init__(self):
        import psycopg

        self.server = psycopg.connect(SERVER_URL, autocommit=True)
        self.empty_name = f"dshviz_test_{os.getpid()}"
        self.names = {}
        self.numbers = count()
        self.server.execute(f"CREATE DATABASE {self.empty_name}")
        connection.settings_dict["NAME"] = self.empty_name
        database.prepare_store()
        connection.close()

    def name_of(self, folder):
        return self.names[folder]

    def create(self, folder, *, migrated=True):
        self.names[folder] = f"{self.empty_name}_{next(self.numbers)}"
        template = self.empty_name if migrated else "template0"
        self.server.execute(f"CREATE DATABASE {self.names[folder]} TEMPLATE {template}")
        self.use(folder)

    def url_of(self, folder):
        return urlsplit(SERVER_URL)._replace(path=f"/{self.names[folder]}").geturl()

    def environment(self, folder):
        return super().environment(folder) | {"DSHVIZ_DATABASE_URL": self.url_of(folder)}

    def end_test(self, test_folder):
        super().end_test(test_folder)
        self.drop([folder for folder in self.names if folder.is_relative_to(test_folder)])

    def drop(self, folders):
        for folder in folders:
            self.cut_connections(folder)
            self.server.execute(f"DROP DATABASE {self.names.pop(folder)}")

    def cut_connections(self, folder, *, wait=False):
        query = "SELECT pg_terminate_backend(pid, %s) FROM pg_stat_activity WHERE datname = %s AND usename = user"
        self.server.execute(query, [30_000 if wait else 0, self.names[folder]])

    def close(self):
        self.drop(list(self.names))
        self.server.execute(f"DROP DATABASE {self.empty_name}")
        self.server.close()
