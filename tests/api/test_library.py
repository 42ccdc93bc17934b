import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.models import Session
from sessions_app.queries.sessions import SORTS
from tests.api.library import DAY, START, iso


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({}, "broken fork blog s1"),
        ({"children": "true", "sort": "id"}, "blog broken fork helper s1"),
        ({"source": "codex"}, ""),
        ({"machine": "laptop"}, ""),
        ({"project": "blog"}, "fork blog"),
        ({"cwd": "DEV/SH"}, "broken s1"),
        ({"title": "round"}, "s1"),
        ({"q": "the rounding"}, "s1"),
        ({"model": "other"}, ""),
        ({"status": "failed"}, "broken"),
        ({"id": ["blog,helper", "s1"], "sort": "id"}, "blog helper s1"),
        ({"parent": "s1"}, "helper"),
        ({"relation": "fork"}, "fork"),
        ({"is_child": "true"}, "fork helper"),
        ({"is_child": "false"}, "broken blog s1"),
        ({"has_children": "true"}, "blog s1"),
        ({"has_children": "false"}, "broken fork"),
        ({"archived": "true"}, ""),
        ({"started_after": iso(START + 2 * DAY)}, "broken"),
        ({"started_before": iso(START)}, "s1"),
        ({"updated_after": iso(START + 2 * DAY)}, "broken"),
        ({"updated_before": iso(START + DAY)}, "s1"),
        ({"changed_before": iso(START)}, ""),
    ],
)
def test_sessions_are_filtered(library, params, expected):
    assert library.ids(**params) == expected.split()


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"provider": "AZURE"}, ["s1"]),
        ({"provider": "azure", "children": "true", "sort": "id"}, ["helper", "s1"]),
        ({"nickname": "wre"}, ["helper"]),
        ({"role": "explorer"}, ["helper"]),
        ({"role": "worker"}, []),
    ],
)
def test_sessions_are_filtered_by_provider_nickname_and_role(library, params, expected):
    Session.objects.filter(key__in=["s1", "helper"]).update(provider="azure-east")
    Session.objects.filter(key="helper").update(nickname="Wren", role="explorer")
    assert library.ids(**params) == expected


def test_a_log_in_the_agents_archive_is_archived(app):
    meta = {"timestamp": "2026-09-14T07:00:00Z", "type": "session_meta", "payload": {"id": "old", "cwd": "/shop"}}
    app.write(".codex/archived_sessions/rollout-2026-09-14T07-00-00-old.jsonl", [meta])
    app.ingest(DshLog().exchange("Hello"))
    assert (app.ids(archived="true"), app.ids(archived="false")) == (["old"], ["s1"])
    assert app.session("old")["archived"]


@pytest.mark.parametrize("sort", SORTS)
def test_a_sort_pages_through_all_sessions_both_ways(library, sort):
    rising = library.ids(sort=sort, limit=1)
    assert sorted(rising) == ["blog", "broken", "fork", "s1"]
    assert library.ids(sort=f"-{sort}", limit=3) == rising[::-1]


def test_the_total_counts_all_pages(library):
    assert [library.json("/api/sessions", limit=limit)["total"] for limit in (1, 100)] == [4, 4]


def test_a_cursor_stays_right_while_sessions_arrive(library):
    first = library.json("/api/sessions", limit=2)
    library.ingest(DshLog("newest", at=START + 9 * DAY).exchange("Hello"))
    rest = library.json("/api/sessions", cursor=first["next_cursor"])
    assert [item["id"] for item in first["items"] + rest["items"]] == ["broken", "fork", "blog", "s1"]
    assert library.ids(changed_after=rest["watermark"]) == ["newest"]


def test_choosing_fields_keeps_the_id_of_each_item(library):
    assert library.items("/api/sessions", id="s1", fields="title") == [{"id": "s1", "title": "Fix rounding"}]
    assert library.items("/api/search", q="heron", fields="kind") == [{"session_id": "s1", "kind": "reply"}]
    assert library.of("s1", "events", fields="kind")[0].keys() == {"event", "kind"}


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"session": "s1"}, ["Fix the rounding", "Now the changelog"]),
        ({"project": "blog"}, ["Try Atom", "Add a feed"]),
        ({"q": "round"}, ["Fix the rounding"]),
    ],
)
def test_prompts_are_filtered(library, params, expected):
    assert [prompt["text"] for prompt in library.items("/api/prompts", limit=1, **params)] == expected


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"limit": 1}, [("helper", "reply"), ("s1", "result")]),
        ({"kind": "reply"}, [("helper", "reply")]),
        ({"project": "blog"}, []),
        ({"machine": "laptop"}, []),
    ],
)
def test_search_hits_are_filtered(library, params, expected):
    assert library.search("fine", **params) == expected
