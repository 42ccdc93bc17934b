"""Checks that every reader must pass. Run them on a log that uses all of the reader's features."""

import shutil

from sessions_app.lib.compression import unpack_text
from sessions_app.models import Event, Session, Turn
from tests.support.peers import add_peer, serving


def assert_grows_like_a_whole_import(app, path, cuts=None):
    """Check that importing a growing file, by default line by line, gives the same rows as one import."""
    whole = path.read_bytes()
    app.new_store()
    app.ingest()
    expected = app.snapshot()
    assert expected
    app.new_store()
    for cut in [*(cuts or [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")]), len(whole)]:
        path.write_bytes(whole[:cut])
        app.run("ingest")
    assert app.snapshot() == expected


def assert_reindexes_from_the_archive(app):
    """Check that a reindex gives the same rows without the log files. It deletes everything in the home folder."""
    app.ingest()
    expected = app.snapshot()
    assert expected
    shutil.rmtree(app.home)
    app.home.mkdir()
    assert app.run("reindex").code == 0
    assert app.snapshot() == expected


def undone_prompts(key):
    """Return each prompt of a session, with whether it is shown as undone."""
    session = Session.objects.get(key=key)
    prompts = Event.objects.filter(session=session, kind="prompt").order_by("pk")
    return [(unpack_text(prompt.body), session.is_undone(prompt.event_number)) for prompt in prompts]


def pull_into_new_store(app):
    """Serve the current store, and go on with a new one that has pulled from it."""
    with serving(app) as (url, _):
        app.new_store()
        add_peer(app, url)
        assert app.run("pull").code == 0


def imported(app, log):
    """Save and import a made-up log, and return its session from the API."""
    log.save(app)
    app.ingest()
    return app.session(log.key)


def tokens(session):
    return [session["usage"][name] for name in ("input", "cache_read", "cache_write", "output")]


def turn_statuses():
    return list(Turn.objects.order_by("pk").values_list("status", flat=True))
