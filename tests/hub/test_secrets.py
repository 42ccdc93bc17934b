import html
import re

import pytest
from anyio.from_thread import start_blocking_portal
from django.apps import apps
from django.core.management import CommandError
from mcp import Client, StdioServerParameters

from sessions_app.db.store import database, index, statements
from sessions_app.demo.builder import Call, DshLog, bash, edit, plan, write
from sessions_app.exports import FORMATS
from sessions_app.ingest.worker import batching
from sessions_app.lib.compression import compress, unpack_text
from sessions_app.models import Block, Event, KeptLog, Session, SideFile
from tests.hub.routes import all_paths
from tests.mcp.conftest import Agent
from tests.support.app import MANAGE
from tests.support.fake_secrets import KEY, RANDOM

# Nothing but the one place that names it shows that this is a secret.
PASSWORD = "Tulip7" + "Harbour9"
ANY_PART = re.compile(f"{RANDOM[:6]}|{RANDOM[-8:]}|{RANDOM[:6][::-1]}|{PASSWORD[:6]}", re.IGNORECASE)


def log_with_secrets(key):
    both = f"{KEY} {PASSWORD}"
    log = DshLog(key, cwd=f"/work/{KEY}").title(f"About {both}").turn(f"Use {both}").retry(f"bad key {both}", 100)
    log.step(Call(KEY, {KEY: [both]}, f"line\n{both}"), think=f"Wait, {both}")
    log.step(bash(f"deploy {both}", f"error: no access for {both}", 1, approval="allowed-once", reason=both))
    log.step(bash(f"deploy --retry {both}", "ok"), plan((both, "pending")), bash(f"rm -rf /srv/{KEY}"))
    log.step(edit(f"{KEY}.txt", "a", both), write("app.py", f"connect({PASSWORD!r})\n"))
    log.step(bash(f"pytest -k '{both}'", f"FAILED test_a.py::test_b[{KEY}]\n1 failed in 0.1s", 1))
    log.step(bash(f"git commit -m '{both}'", f"[{KEY} 1a2b3c4] {both}"), bash("cat .env", f"DB_PASSWORD={PASSWORD}"))
    log.event(KEY, {"note": both}).step(say=f"All tests pass with {both}.").end("error", error={"message": both})
    for cut in (80, 160, 200, 500, 1000):
        text = f"{('so ' * cut)[: cut - 8]} {both} {'on ' * 500}"
        log.exchange(text, bash(text, text, 1))
    return log.compact(both)


@pytest.fixture
def planted(hub, owner):
    """Two sessions with secrets in every kind of field, so that their failures recur, and a subagent."""
    first = log_with_secrets("s1")
    hub.receive(owner, first, log_with_secrets("s2"), first.subagent("child", f"With {KEY}").exchange(KEY))


def test_no_table_but_the_archive_holds_a_secret(planted):
    for model in set(apps.get_app_config("sessions_app").get_models()) - {KeptLog, Block, SideFile}:
        for row in model.objects.values():
            row["body"] = unpack_text(row["body"]) if model is Event else None
            assert not ANY_PART.search(str(row)), row
    assert not ANY_PART.search(str(statements.execute("SELECT word FROM search_word")))
    assert index.words_matching("masked") == ["masked"]


def test_no_route_shows_a_teammate_a_secret_even_if_they_are_an_admin(hub, admin, planted):
    browser = hub.in_browser(admin).client
    shared = {"a": "member1:s1", "b": "member1:s2", "path": "app.py", "q": "", "panel": "raw", "redact": "false"}
    requests = [(path, {} if path.startswith("/admin/") else shared) for path in all_paths("member1:s1")]
    requests += [(path, {"q": "masked"}) for path in ("/search/", "/prompts/", "/api/search", "/api/prompts")]
    requests += [("/api/sessions/s1/export", {"format": name, "redact": "false"}) for name in FORMATS]
    requests += [("/api/sessions/s1/events", {"raw": "true"}), ("/s/s1/text", {"line": 2}), ("/s/s1/line", {"seq": 1})]
    for number in range(1, Session.objects.get(key="s1").event_count + 1, 3):
        requests += [(f"/s/s1/{part}", {"e": f"n{number}"}) for part in ("inspector", "text")]
    for model in apps.get_app_config("sessions_app").get_models():
        rows = model.objects.values_list("pk", flat=True)[:2]
        requests += [(f"/admin/sessions_app/{model._meta.model_name}/{pk}/change/", {}) for pk in rows]
    masked_paths = set()
    for path, params in requests:
        text = html.unescape(browser.get(path, params).getvalue().decode())
        assert not ANY_PART.search(text), (path, params)
        if "masked]" in text:
            masked_paths.add(path)
    assert masked_paths >= {
        *("/", "/search/", "/prompts/", "/failures/", "/compare/", "/blame/", "/s/member1:s1/story/"),
        *("/api/sessions", "/api/commits", "/sessions/member1:s1/messages", "/admin/sessions_app/toolcall/"),
    }


@pytest.mark.parametrize(
    ("path", "name"),
    [("/api/search", "q"), ("/api/prompts", "q"), ("/api/sessions", "q"), ("/api/sessions", "file")],
)
def test_a_search_cannot_tell_a_right_guess_from_a_wrong_one(teammate, planted, path, name):
    for guess in (KEY, KEY[:8], RANDOM[5:15], PASSWORD, PASSWORD[:7]):
        assert teammate.items(path, **{name: guess}) == []
    assert teammate.items(path, **{name: "masked"})


def test_commands_on_the_hubs_machine_see_what_a_teammate_sees(hub, planted):
    commands = [
        "list",
        "show s1",
        "search masked",
        "failures",
        "export s1 --format md --no-redact -o -",
        "blame app.py",
    ]
    for command in commands:
        printed = hub.app.run(*command.split()).out
        assert ("masked" in printed, ANY_PART.search(printed)) == (True, None), command


def test_only_the_owner_gets_raw_lines_and_side_files(hub, admin, owner, teammate):
    hub.receive(owner, DshLog().exchange(f"Use {KEY}"))
    SideFile.objects.create(session=Session.objects.get(), name="p", data=compress(b"GIF8 " + KEY.encode()))
    line = Event.objects.get(kind="prompt").line
    raw = {
        "/s/s1/log": {},
        "/s/s1/line": {"line": line},
        "/s/s1/text": {"line": line},
        "/s/s1/picture": {"name": "p"},
        "/api/sessions/s1/events": {"raw": "true"},
        f"/api/sessions/s1/events/{line}": {},
    }
    for path, params in raw.items():
        assert KEY in owner.page(path, **params), path
        teammate.page(path, 403, **params)
        admin.page(path, 403, **params)
    assert KEY in owner.page("/s/s1/raw/", line=line)
    assert "Only the session's owner" in teammate.page("/s/s1/raw/", line=line)


@pytest.mark.parametrize("in_one_push", [True, False])
def test_a_secret_that_is_named_only_later_is_masked_from_the_start(hub, owner, teammate, monkeypatch, in_one_push):
    log = DshLog().exchange(f"Log in with {PASSWORD}")
    if in_one_push:
        monkeypatch.setattr(batching, "BATCH_SIZE", 1)
    else:
        hub.receive(owner, log)
    hub.receive(owner, log.exchange("Look", bash("cat .env", f"DB_PASSWORD={PASSWORD}")))
    hub.receive(owner, log.exchange(f"Again with {PASSWORD}"))
    assert teammate.prompts() == ["Log in with [masked]", "Look", "Again with [masked]"]
    assert teammate.session()["title"] == "Log in with [masked]"
    assert teammate.search(PASSWORD) == []


@pytest.mark.parametrize("named_by", ["s1", "child"])
def test_a_secret_is_masked_in_the_whole_family_of_the_session_that_names_it(hub, owner, teammate, named_by):
    parent = DshLog().exchange("Deploy", answer=f"It took {PASSWORD}")
    child = parent.subagent("child", "Help").exchange(f"Try {PASSWORD}")
    logs = {"s1": parent, "child": child, "grandchild": child.subagent("grandchild", "More").exchange(PASSWORD)}
    hub.receive(owner, *logs.values())
    assert len(teammate.search(PASSWORD)) == 3
    hub.receive(owner, logs[named_by].exchange("Look", bash("cat .env", f"DB_PASSWORD={PASSWORD}")))
    assert teammate.search(PASSWORD) == []
    assert teammate.prompts("grandchild") == ["[masked]"]
    assert teammate.ids() == ["s1"]


def test_what_team_add_prints_is_masked_if_an_agent_runs_it(hub, owner, teammate):
    printed = hub.app.run("team", "add", "member3").out
    hub.receive(owner, DshLog().exchange("Add one", bash("dshviz team add member3", printed), answer=owner.token))
    assert teammate.of("s1", "tools")[0]["output"].count("[masked]") == 2
    assert teammate.session()["final_text"] == "[masked]"


def test_mcp_tools_give_masked_answers_and_ids_that_name_the_owner(hub, planted):
    calls = {
        "search": {"query": "deploy"},
        "list_sessions": {},
        "show_session": {"session_id": "member1:s1"},
        "read_events": {"session_id": "member1:s1"},
        "find_fix": {"error": "no access for"},
        "file_history": {"path": "app.py"},
        "usage": {"by": "owner"},
    }
    DshLog("local").exchange("Private").save(hub.app.home)
    server = StdioServerParameters(command=MANAGE[0], args=[MANAGE[1], "mcp"], env=hub.app.environment)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        for tool, arguments in calls.items():
            answer = Agent(portal, client).text(tool, **arguments)
            assert ("member1" in answer, ANY_PART.search(answer)) == (True, None), answer
    assert not Session.objects.filter(key="local").exists()


def test_a_single_users_store_is_masked_when_it_becomes_a_hub_and_then_stays_one(hub, settings):
    settings.IS_HUB = False
    hub.app.ingest(DshLog().exchange(f"Use {KEY}"))
    assert KEY in hub.app.run("show", "s1").out
    settings.IS_HUB = True
    admin, member = hub.add("admin1"), hub.add("member1")
    assert member.prompts() == ["Use [masked]"]
    assert KEY in admin.page("/s/s1/log")
    member.page("/s/s1/log", 403)
    settings.IS_HUB = False
    with pytest.raises(CommandError, match="is a team hub with members"):
        database.prepare_store()
