"""An empty database in PostgreSQL that lasts for one benchmark."""

import os
from typing import Self
from urllib.parse import urlsplit

import psutil
import psycopg

SERVER_VARIABLE = "DSHVIZ_TEST_DATABASE_URL"


class ScratchDatabase:
    def __init__(self, server_url: str) -> None:
        self.name = f"dshviz_benchmark_{os.getpid()}"
        self.url = urlsplit(server_url)._replace(path=f"/{self.name}").geturl()
        self.server = psycopg.connect(server_url, autocommit=True)

    def __enter__(self) -> Self:
        self.server.execute(f"CREATE DATABASE {self.name} ENCODING UTF8 TEMPLATE template0")
        return self

    def __exit__(self, *_error: object) -> None:
        with self.server:
            self.server.execute(f"DROP DATABASE {self.name} WITH (FORCE)")

    def size(self) -> int:
        return int(self.server.execute("SELECT pg_database_size(%s)", [self.name]).fetchall()[0][0])

    def processes(self) -> list[psutil.Process]:
        """Return all processes of the server, which must run on this machine."""
        first = psutil.Process(psutil.Process(self.server.info.backend_pid).ppid())
        return [first, *first.children()]
