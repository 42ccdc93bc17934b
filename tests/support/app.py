"""Drive dshviz as users do: commands, the API and pages."""

import io
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import quote

from django.apps import apps
from django.core.management import call_command
from django.test import Client

from sessions_app.analysis.search_words import words_of
from sessions_app.db.store import index
from sessions_app.models import Derived, Session, event_number_of
from sessions_app.queries.raw import RawLog

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


@dataclass
class CommandResult:
    code: int
    out: str
    err: str


class App:
    """One installation of dshviz, with its own home folder and store."""

    def __init__(self, folder, stores):
        self.folder = folder
        self.stores = stores
        self.home = folder / "home"
        self.home.mkdir()
        self.client = Client(headers={"host": "localhost"})
        self.store_numbers = count()
        self.new_store()

    def new_store(self):
        """Continue with an empty store and the same home."""
        self.data = self.folder / f"data{next(self.store_numbers)}"
        self.data.mkdir()
        self.stores.create(self.data)

    def write(self, name, content):
        """Write a file in the home folder, from bytes, text, or records for JSON lines."""
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *arguments):
        """Run a dshviz command in this process, and return its exit code and output."""
        out = io.StringIO()
        err = io.StringIO()
        code = 0
        try:
            call_command(*map(str, arguments), stdout=out, stderr=err)
        except SystemExit as exit:
            code = exit.code
        return CommandResult(code, out.getvalue(), err.getvalue())

    def ingest(self, *logs):
        """Save any DshLogs given, and import without a failure."""
        for log in logs:
            log.save(self.home)
        ran = self.run("ingest")
        assert ran.code == 0, ran.err
        return ran

    def page(self, path, status=200, /, **params):
        """Return the text at a URL, after checking the HTTP status."""
        response = self.client.get(path, params)
        assert response.status_code == status, response.getvalue()[:500]
        return response.getvalue().decode()

    def json(self, path, status=200, /, **params):
        return json.loads(self.page(path, status, **params))

    def items(self, path, /, **params):
        """Return the items from all pages of an API list."""
        page = self.json(path, **params)
        items = page["items"]
        while page["next_cursor"]:
            page = self.json(path, **params, cursor=page["next_cursor"])
            items += page["items"]
        return items

    def ids(self, **params):
        """Return the ids of the sessions that the API lists."""
        return [session["id"] for session in self.items("/api/sessions", **params)]

    def session(self, key="s1"):
        return self.json(f"/api/sessions/{quote(key, safe='')}")

    def of(self, key, route, **params):
        """Return the items of one of a session's API lists, such as `tools` or `events`."""
        return self.items(f"/api/sessions/{quote(key, safe='')}/{route}", **params)

    def prompts(self, key="s1"):
        return [prompt["text"] for prompt in self.items("/api/prompts", session=key)]

    def texts(self, key, kind):
        return [event["text"] for event in self.of(key, "events", type=kind)]

    def notices(self, key="s1"):
        return [notice["code"] for notice in self.session(key)["notices"]]

    def search(self, query, **params):
        """Return the session and the kind of each hit."""
        return [(hit["session_id"], hit["kind"]) for hit in self.items("/api/search", q=query, **params)]

    def indexed_search(self, query, **params):
        """Search, and check that the index lists every hit too. Search alone scans a small store without the index."""
        hits = self.items("/api/search", q=query, **params)
        for word in words_of(query):
            indexed_words = index.words_matching(f"*{word.decode()}*")
            for hit in hits:
                event_id = Session.objects.get(key=hit["session_id"]).row_id(hit["event"])
                assert index.events_with_any(indexed_words, event_id, event_id), f"the index lacks {word} for {hit}"
        return [(hit["session_id"], hit["kind"]) for hit in hits]

    def kept_text(self, key="s1", **options):
        """Return the raw lines that the store has of a session."""
        return b"".join(RawLog(Session.objects.get(key=key)).text(**options))

    def snapshot(self):
        """Return everything that was derived, in a form that compares equal between stores."""
        derived = [model for model in apps.get_models() if issubclass(model, Derived)]
        result = {}
        for session in Session.objects.all():
            tables = {
                model.__name__: [
                    _without_session_id(row) for row in model.objects.filter(session=session).order_by("pk").values()
                ]
                for model in derived
            }
            shown = {**self.session(session.key), "file_size": None, "path": None}
            links = session.parent and session.parent.key, event_number_of(session.spawned_by_id or 0)
            result[session.source, session.key] = shown, links, session.undone, session.log.volume, tables
        return result

    @property
    def environment(self):
        return {**os.environ, **self.stores.environment(self.data)}

    def spawn(self, *arguments, env=None, **options):
        """Start a command in a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([*MANAGE, *map(str, arguments)], env=self.environment | (env or {}), **pipes | options)

    @contextmanager
    def server(self, *arguments, env=None, port=None):
        """Run a real server on `port` or a free one, and yield its address. The default command is `serve`."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = port or probe.getsockname()[1]
        command = [part.format(port=port) for part in arguments or ("serve", "--no-browser", "--port={port}")]
        with self.spawn(*command, env=env, stdout=subprocess.DEVNULL, stderr=None) as self.process:
            try:
                eventually(lambda: _is_listening(port))
                yield f"http://127.0.0.1:{port}"
            finally:
                self.process.terminate()


def eventually(condition, seconds=60):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _without_session_id(row):
    """Return a row with event numbers in place of its ids, because ids differ between stores."""
    return {
        name: event_number_of(value) if value and (name == "id" or name.endswith("_id")) else value
        for name, value in row.items()
        if name != "session_id"
    }
