from sessions_app.demo.builder import bash
from sessions_app.web.failures import views
from tests.support.failures import groups_of, no_pnpm, sessions_with


def test_the_page_shows_a_failure_with_its_fix_and_its_sessions(app):
    app.ingest(*sessions_with([no_pnpm(), bash("npm install")], no_pnpm()))
    page = app.page("/failures/")
    assert "Program not found: pnpm" in page
    assert "<code>npm install</code>" in page
    assert "/s/s1/story/?e=" in page
    assert "/s/s2/story/?e=" in page


def test_text_from_a_log_is_escaped(app):
    markup = bash("./tool", 'error: <img src=x onerror="alert()"> is invalid', 1)
    app.ingest(*sessions_with(markup, markup))
    page = app.page("/failures/")
    assert "&lt;img src=x" in page
    assert "<img src=x" not in page


def test_an_id_shows_one_failure(app):
    denied = bash("./run", "bash: ./run: Permission denied", 126)
    groups = groups_of(app, [denied, no_pnpm()], [denied, no_pnpm()])
    page = app.page("/failures/", id=groups[1]["id"])
    assert [group["title"] in page for group in groups] == [False, True]


def test_a_long_list_has_pages(app, monkeypatch):
    monkeypatch.setattr(views, "PAGE_SIZE", 1)
    denied = bash("./run", "bash: ./run: Permission denied", 126)
    groups = groups_of(app, [denied, no_pnpm()], [denied, no_pnpm()])
    page = app.page("/failures/", page=2)
    assert [group["title"] in page for group in groups] == [False, True]


def test_an_unknown_id_is_not_found(app):
    assert "No failure has that id" in app.page("/failures/", 404, id="nothing")


def test_an_empty_store_is_explained(app):
    assert "No sessions yet" in app.page("/failures/")


def test_filters_that_match_nothing_can_be_cleared(app):
    app.ingest(*sessions_with(no_pnpm(), no_pnpm()))
    assert "Clear the filters" in app.page("/failures/", project="blog")


def inspector_of_first_call(app, key):
    event = app.items(f"/api/sessions/{key}/tools")[0]["event"]
    return app.page(f"/s/{key}/inspector", e=f"n{event}")


def test_a_failed_call_leads_to_the_fix_from_another_session(app):
    app.ingest(*sessions_with(no_pnpm(), no_pnpm(), [no_pnpm(), bash("npm install")]))
    inspector = inspector_of_first_call(app, "s1")
    assert "Seen in 2 other sessions" in inspector
    assert "Do not assume that it is on the PATH." in inspector
    assert "<code>npm install</code>" in inspector


def test_a_failure_in_one_session_is_not_seen_elsewhere(app):
    app.ingest(*sessions_with([no_pnpm(), no_pnpm()]))
    assert "Seen in" not in inspector_of_first_call(app, "s1")
