import json

import pytest

from sessions_app.demo.builder import DshLog, bash
from tests.support.failures import groups_of, no_pnpm, sessions_with

PASSWORD = "s3cr3t-Horse42"
DENIED = bash("./deploy.sh", "bash: ./deploy.sh: Permission denied", 126)


def counts(app, **params):
    return [(group["sessions"], group["count"]) for group in app.items("/api/failures", **params)]


def test_an_empty_store_has_no_failures(app):
    assert app.json("/api/failures") == {"items": [], "next_cursor": None}


def test_the_failure_in_most_sessions_comes_first_on_any_page_size(app):
    app.ingest(*sessions_with([DENIED] * 5, [DENIED, no_pnpm()], no_pnpm(), no_pnpm()))
    assert counts(app) == counts(app, limit=1) == [(3, 3), (2, 6)]


def test_a_failure_that_repeats_in_one_session_is_not_listed(app):
    assert groups_of(app, [no_pnpm(), no_pnpm()]) == []


def test_examples_lead_to_the_latest_failed_calls(app):
    (group,) = groups_of(app, no_pnpm(), no_pnpm("pnpm build"))
    example = group["examples"][0]
    assert (example["session_id"], example["subject"]) == ("s2", "pnpm build")
    assert example["error"] == "bash: line 1: pnpm: command not found"
    assert [event["kind"] for event in app.of("s2", "events") if event["event"] == example["event"]] == ["call"]


def test_examples_and_fixes_link_to_the_places_of_their_calls(app):
    (group,) = groups_of(app, [DENIED, bash("chmod +x deploy.sh"), bash("./deploy.sh")], [bash("ls"), DENIED])
    assert (len(group["examples"]), len(group["fixes"])) == (2, 1)
    for place in (*group["examples"], *group["fixes"]):
        key = place["session_id"]
        (call,) = [event for event in app.of(key, "events") if event["event"] == place["event"]]
        assert place["url"] == f"/s/{key}/story/?e={call['line']}-call"


def test_a_fork_does_not_repeat_the_failures_that_it_inherited(app):
    parent = DshLog("parent").exchange("Install", no_pnpm())
    app.ingest(parent, parent.fork("fork").exchange("Explain"))
    assert counts(app) == []
    app.ingest(*sessions_with(no_pnpm()))
    assert counts(app) == [(2, 2)]


def test_the_loss_is_the_call_and_its_share_of_the_model_call(app):
    usage = {"inputTokens": 900, "outputTokens": 100}
    slow = bash("pnpm install", "pnpm: command not found", 127, ms=60_000)
    alone = DshLog("alone").turn("Go").step(slow, usage=usage).end()
    shared = DshLog("shared").turn("Go").step(slow, bash("ls"), usage=usage).end()
    app.ingest(alone, shared)
    (group,) = app.items("/api/failures")
    assert group["lost_tokens"] == 1500
    assert 120_000 < group["lost_ms"] < 130_000


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"project": "shop"}, [(3, 3)]),
        ({"project": "blog"}, []),
        ({"source": "dsh"}, [(4, 4)]),
        ({"source": "codex"}, []),
        ({"from": "2026-09-23"}, [(2, 2)]),
        ({"to": "2026-09-22"}, [(2, 2)]),
    ],
)
def test_filters_choose_the_failures_that_count(app, params, expected):
    blog = DshLog("blog", cwd="/home/dev/blog").exchange("Build", no_pnpm())
    app.ingest(blog, *sessions_with(no_pnpm(), no_pnpm(), no_pnpm()))
    assert counts(app, **params) == expected


def test_the_note_has_the_error_and_the_fix(app):
    (group,) = groups_of(app, [no_pnpm(), bash("npm install")], no_pnpm())
    assert group["note"].splitlines() == [
        "- Program not found (2 sessions): `pnpm: command not found`",
        "  - Do not assume that it is on the PATH.",
        "  - Worked as `npm install`",
    ]


def test_secrets_are_masked_in_every_field(app):
    refused = bash(f"DB_PASSWORD={PASSWORD} ./migrate", f"error: no login with {PASSWORD}", 1)
    groups = groups_of(app, [refused, bash(f"DB_PASSWORD={PASSWORD} ./migrate --local")], refused)
    assert "DB_PASSWORD=[masked] ./migrate --local" in groups[0]["note"]
    assert "Horse" not in json.dumps(groups)


def test_a_forgotten_session_no_longer_counts(app):
    app.ingest(*sessions_with(no_pnpm(), no_pnpm()))
    app.run("forget", "s1", "--yes")
    assert counts(app) == []
