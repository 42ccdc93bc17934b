"""Whatever goes wrong in a push: a clear error, nothing half-written, and the next push finishes."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import pyzstd
from django.core.management import CommandError
from django.db import connection

from sessions_app.demo.builder import DshLog, bash, plan
from sessions_app.ingest.worker.batching import BATCH_SIZE
from sessions_app.lib.compression import compress_with_checksum
from sessions_app.models import Block, Session, UploadPiece
from sessions_app.sync import protocol
from sessions_app.sync.hub import pieces
from sessions_app.sync.protocol import PIECE_SIZE, digest_of
from tests.support.app import eventually
from tests.support.peers import SERVE, padded
from tests.support.pushing import turns_on_hub

TEXT = b"".join(DshLog().exchange("hello").lines())
WAITING_FOR_TABLE = """
SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
WHERE NOT granted AND relation = %s::regclass AND datname = current_database()
"""
CUT_THE_HUB = """
SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = %s AND query NOT LIKE '%%pg_locks%%'
"""


@contextmanager
def when_the_hub_writes(app, table, act):
    """Stop the hub as it writes to a table, and call `act` at that moment."""
    import psycopg

    def wait_and_act(db):
        with db:
            eventually(lambda: db.execute(WAITING_FOR_TABLE, [table]).fetchall())
            act()

    db = psycopg.connect(app.stores.url_of(app.data))
    db.execute(f"LOCK TABLE {table} IN EXCLUSIVE MODE")
    with ThreadPoolExecutor(1) as pool:
        acting = pool.submit(wait_and_act, db)
        yield
        acting.result()


def large_log():
    """Return a log of several pieces and batches. Only its last batch has a todo list."""
    return padded(DshLog().exchange("first"), BATCH_SIZE + (1 << 20)).exchange("last", plan(("Ship it", "pending")))


def test_a_killed_hub_keeps_nothing_of_a_session_and_another_process_goes_on(hub, laptop):
    with (
        when_the_hub_writes(hub.app, "sessions_app_todosnapshot", hub.app.process.kill),
        pytest.raises(CommandError, match="connection was lost"),
    ):
        laptop.push(large_log())
    assert (turns_on_hub(), Block.objects.count(), UploadPiece.objects.count()) == ({}, 0, 2)
    assert [file for file in hub.app.data.rglob("*") if file.is_file() and file.stat().st_size > 10_000] == []
    with hub.app.server(*SERVE) as laptop.url:
        ran = laptop.push()
    assert " kB transferred" in ran.out
    assert (turns_on_hub(), UploadPiece.objects.count()) == ({("member1", "s1"): 2}, 0)


def test_a_database_that_goes_down_before_the_audit_is_named_and_the_next_push_finishes(hub, laptop):
    stores, name = hub.app.stores, connection.settings_dict["NAME"]

    def stop_database():
        stores.server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        stores.server.execute(CUT_THE_HUB, [name])

    log = DshLog().exchange("Test it.", bash("pytest", "1 failed", 1), answer="All tests pass.")
    with (
        when_the_hub_writes(hub.app, "sessions_app_finding", stop_database),
        pytest.raises(CommandError, match="cannot reach its database"),
    ):
        laptop.push(log)
    with pytest.raises(CommandError, match="cannot reach its database"):
        laptop.push()
    stores.server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert Session.objects.get().audit_due
    assert laptop.push().code == 0
    assert Session.objects.values_list("audit_due", "unsupported_claims").get() == (False, 1)


def upload_of(text=TEXT, **changes):
    """Return an upload of one session before it is compressed."""
    session = {
        "id": 1, "source": "dsh", "key": "s1", "machine": "laptop", "changed_at": 1, "generation": 4, "started_at": 1,
        "size": len(text), "digest": digest_of(text), "torn": False, "facts": {}, "project": "", "start": 0,
        "text": [digest_of(text)], "files": {},
    }  # fmt: skip
    return json.dumps({"piece_sizes": [len(text)], "sessions": [session | changes]}).encode() + b"\n" + text


def post(laptop, body, **headers):
    """Send an upload over HTTP, and return the status and the text of the answer."""
    with closing(HTTPConnection(urlsplit(laptop.url).netloc)) as server:
        server.request(
            "POST", "/peer/v1/push/upload", body, {"Authorization": f"Bearer {laptop.member.token}", **headers}
        )
        response = server.getresponse()
        answer = response.read()
        return response.status, (pyzstd.decompress(answer) if response.status == 200 else answer).decode()


def test_an_oversized_or_damaged_upload_is_explained_and_leaves_nothing(laptop):
    pack = compress_with_checksum
    whole = pack(upload_of())
    zeros = bytes(PIECE_SIZE)
    refused = [
        (b"", 422, "cut off"),
        (b"text", 422, "not valid zstd"),
        (whole[:-9], 422, "cut off"),
        (whole[:-1] + bytes([whole[-1] ^ 1]), 422, "not valid zstd"),
        (pack(b"{\n"), 422, "its JSON"),
        (pack(upload_of()[:-1]), 422, "sizes that it states"),
        (pack(upload_of(key="a\0b")), 422, "sessions.0.key"),
        (pack(upload_of(key="k" * 5000)), 422, "sessions.0.key"),
        (pack(upload_of(machine="m" * 101)), 422, "sessions.0.machine"),
        (pack(upload_of(facts={"dropped_records": "many"})), 422, "sessions.0.facts"),
        (pack(bytes(protocol.MAX_UNPACKED_REQUEST_BYTES + 1)), 413, "unpacks to more than 16 MB"),
        (pack(upload_of(size=1 << 40)), 200, "over the limit"),
        (pack(upload_of(digest="0")), 200, "checksum"),
        (pack(upload_of(zeros, size=10)), 200, "checksum"),
        (pack(upload_of(files={"a": ["0" * 32]})), 200, "has not arrived"),
        (pack(upload_of(zeros, files={"a": [digest_of(zeros)] * 1000})), 200, "side file of more than 64 MB"),
        (pack(upload_of(source="unknown")), 200, "does not know"),
    ]
    for body, expected_status, message in refused:
        status, answer = post(laptop, body)
        assert (status, message in answer) == (expected_status, True), answer
    assert post(laptop, None, **{"Content-Length": str(protocol.MAX_REQUEST_BYTES + 1)})[0] == 413
    assert post(laptop, whole, Authorization="Bearer revoked")[0] == 401
    assert (turns_on_hub(), Block.objects.count(), UploadPiece.objects.count()) == ({}, 0, 0)
    assert '"new":1' in post(laptop, whole)[1]


def test_an_upload_cannot_choose_its_owner_its_parent_or_a_saved_reader(laptop):
    facts = {"shared": {"parent": "other", "until": 1}, "branch": {"parent": "other", "shared": 1}}
    post(laptop, compress_with_checksum(upload_of(owner="member2", state="gASVAAAA", facts=facts)))
    assert Session.objects.values_list("owner", "parent_key", "turns", "log__facts").get() == ("member1", "", 1, {})


def test_kept_pieces_are_one_members_own_and_have_a_limit_and_expire(hub, monkeypatch):
    def send(member, route, message):
        return member.client.post(f"/peer/v1/push/{route}", pyzstd.compress(message), "application/zstd")

    first, second = hub.add("member1"), hub.add("member2")
    ahead = json.dumps({"piece_sizes": [len(TEXT)], "sessions": []}).encode() + b"\n" + TEXT
    monkeypatch.setattr(pieces, "MAX_BYTES_PER_MEMBER", len(TEXT))
    assert [send(first, "upload", ahead).status_code for _ in range(2)] == [200, 413]
    using_piece = upload_of(b"x", size=len(TEXT), digest=digest_of(TEXT)).replace(
        digest_of(b"x").encode(), digest_of(TEXT).encode()
    )
    assert b"has not arrived" in pyzstd.decompress(send(second, "upload", using_piece).content)
    assert UploadPiece.objects.update(received_at=0) == 1
    send(second, "offers", b'{"items": []}')
    assert not UploadPiece.objects.exists()
