"""A fork of any agent whose parent is absent holds the only copy of its history."""

import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.models import Session
from tests.agents.claude_logs import ClaudeLog
from tests.agents.gemini_logs import Chat
from tests.agents.hermes_home import Home, answer, user
from tests.agents.pi_logs import PiLog
from tests.agents.rollouts import LEGACY, Rollout

PROMPT = "Sort the invoices"

# Each of these saves an unused fork, and returns its key and a function that saves the parent.


def dsh(app):
    parent = DshLog().exchange(PROMPT)
    parent.fork("f").save(app.home)
    return "f", lambda: parent.save(app.home)


def claude(app):
    parent = ClaudeLog().exchange(PROMPT)
    parent.fork("f", "forkedFrom").save(app.home)
    return "f", lambda: parent.save(app.home)


def codex(app):
    parent = Rollout(LEGACY).exchange(PROMPT)
    fork = Rollout(LEGACY, at=parent.now, forked_from_id=parent.key).replay(parent)
    fork.save(app)
    return fork.key, lambda: parent.save(app)


def pi(app, folder=".pi/agent/sessions/--shop--"):
    parent = PiLog().exchange(PROMPT)
    app.write(f"{folder}/f.jsonl", parent.fork("f", parentSession="/gone/s1.jsonl").entries)
    return "f", lambda: app.write(f"{folder}/s1.jsonl", parent.entries)


def openclaw(app):
    return pi(app, ".openclaw/agents/main/sessions")


def hermes(app):
    home = Home(app.home / ".hermes").session("f", parent_session_id="s1", model_config={"_branched_from": "s1"})
    home.copy(user(PROMPT), answer("Done.", finish_reason=None))
    return "f", lambda: home.session("s1").say(user(PROMPT), answer("Done."))


def gemini(app):
    parent, fork = Chat().user(PROMPT).reply(), Chat("f").user(PROMPT).reply()
    fork.lines.insert(1, {"id": "import-1", "type": "info", "content": "Imported", "timestamp": fork.tick()})
    fork.save(app)
    return "f", lambda: parent.save(app)


NAME_THEIR_PARENT = [dsh, claude, codex, pi, openclaw, hermes]
every_agent = pytest.mark.parametrize("save_fork", [*NAME_THEIR_PARENT, gemini])


@every_agent
def test_search_finds_the_history(app, save_fork):
    key, _ = save_fork(app)
    app.ingest()
    assert app.indexed_search("invoices", kind="prompt") == [(key, "prompt")]


@every_agent
def test_nothing_counts_twice_once_the_parent_arrives(app, save_fork):
    key, save_parent = save_fork(app)
    app.ingest()
    save_parent()
    app.ingest()
    assert Session.objects.values_list("turns", "steps", "output").get(key=key) == (0, 0, None)
    assert Session.objects.exclude(key=key).values_list("turns", "steps").get() == (1, 1)


@pytest.mark.parametrize("save_fork", NAME_THEIR_PARENT)
def test_search_finds_the_history_in_the_parent_once_it_arrives(app, save_fork):
    key, save_parent = save_fork(app)
    app.ingest()
    save_parent()
    app.ingest()
    assert app.indexed_search("invoices", kind="prompt") == [(Session.objects.exclude(key=key).get().key, "prompt")]


@every_agent
def test_the_history_gives_it_a_title(app, save_fork):
    key, _ = save_fork(app)
    app.ingest()
    assert app.session(key)["title"] == PROMPT


@every_agent
def test_the_story_shows_the_history(app, save_fork):
    key, _ = save_fork(app)
    app.ingest()
    assert ">Inherited<" in app.page(f"/s/{key}/story/")
