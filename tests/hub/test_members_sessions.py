import json
import re

import pytest

from sessions_app.demo.builder import DshLog, bash, write
from sessions_app.models import Block, Forgotten, Mark
from tests.support.failures import no_pnpm


@pytest.fixture
def same_id(hub, owner, teammate):
    """Both members have a session s1 with the same failure. The first one also has s2."""
    hub.receive(owner, DshLog().exchange("First words", no_pnpm(), write("app.py", "print(1)")))
    hub.receive(owner, DshLog("s2").exchange("More words", no_pnpm(), no_pnpm("pnpm test")))
    hub.receive(teammate, DshLog().exchange("Second words", no_pnpm(), write("app.py", "print(2)")))


def titles(member, **params):
    return [session["title"] for session in member.items("/api/sessions", **params)]


def test_a_shared_id_means_ones_own_session_and_is_ambiguous_for_others(admin, owner, teammate, same_id):
    assert (owner.prompts("s1"), teammate.prompts("s1")) == (["First words"], ["Second words"])
    assert owner.prompts("member2:s1") == admin.prompts("member2:s") == ["Second words"]
    assert owner.json("/sessions/s1")["owner"] == admin.json("/sessions/member1:s1")["owner"] == "member1"
    assert {match["owner"] for match in admin.json("/api/sessions/s1", 409)["matches"]} == {"member1", "member2"}
    assert "/s/member2%3As1/story/" in admin.page("/s/s1/story/", 409)


def test_an_id_cannot_take_over_the_link_to_anothers_session(hub, admin, owner, teammate):
    hub.receive(owner, DshLog("abc").exchange("Real"))
    hub.receive(teammate, DshLog("member1:abc").exchange("Imitation"))
    for session in admin.items("/api/sessions"):
        assert teammate.client.get(session["links"]["detail"]).json()["title"] == session["title"]


def test_every_link_to_a_session_names_its_owner(admin, same_id):
    pages = ["/", "/search/?q=words", "/prompts/", "/failures/", "/usage/", "/blame/?path=app.py", "/s/member1:s1/"]
    pages += ["/compare/?a=member1:s1&b=member2:s1", "/s/member2:s1/story/", "/api/failures", "/api/sessions"]
    for path in pages:
        text = admin.client.get(path).text
        linked = re.findall(r"(?:/s/|/api/sessions/|[?;&](?:a|b|compare|session)=|name=.session. value=.)(\w+)", text)
        assert linked, path
        assert set(linked) <= {"member1", "member2"}, path


def test_lists_name_the_owner_of_each_item(admin, same_id):
    for path, params in [("/api/search", {"q": "words"}), ("/api/prompts", {}), ("/api/blame", {"path": "app.py"})]:
        assert {item["owner"] for item in admin.items(path, **params)} == {"member1", "member2"}, path


def test_commands_print_ids_that_name_one_session(hub, same_id):
    for command in ("list", "search words", "blame app.py"):
        assert {"member1:s1", "member2:s1"} <= set(hub.app.run(*command.split()).out.split()), command
    assert "Second words" in hub.app.run("show", "member2:s1").out
    hub.app.run("forget", "member2:s1", "--yes")
    assert list(Forgotten.objects.values_list("owner", "key")) == [("member2", "s1")]
    hub.app.run("forget", "member2:s1", "--undo")
    assert not Forgotten.objects.exists()


def test_stars_and_names_are_each_members_own(owner, teammate, same_id):
    assert "A puzzle" in teammate.client.post("/s/s2/mark", {"name": "A puzzle"}).text
    teammate.client.post("/s/s2/mark", {"starred": "1"})
    owner.client.post("/s/s1/mark", {"starred": "1"})

    assert (titles(owner, starred=True), titles(teammate, starred=True)) == (["First words"], ["A puzzle"])
    assert titles(teammate, sort="title", limit=1) == ["A puzzle", "First words", "Second words"]
    assert titles(owner, sort="title") == ["First words", "More words", "Second words"]
    assert (teammate.ids(q="puzzle"), teammate.search("puzzle")) == (["s2"], [("s2", "title")])
    assert (owner.ids(q="puzzle"), owner.search("puzzle")) == ([], [])
    for path in ("/", "/prompts/", "/usage/", "/failures/", "/s/s2/", "/s/s1/", "/api/sessions/s2/export"):
        assert ("A puzzle" in teammate.page(path), "A puzzle" in owner.page(path)) == (True, False), path


def test_the_list_filters_and_groups_by_member(hub, admin, same_id):
    assert titles(admin, owner="member2") == ["Second words"]
    assert "First words" not in admin.page("/", owner="member2")
    assert re.findall(r'scope="rowgroup">(\w+)', admin.page("/", group="owner")) == ["member1", "member2"]
    assert json.loads(hub.app.run("list", "--owner", "member1", "--json").out)["total"] == 2
    for path in ("/search/", "/prompts/", "/api/search", "/api/prompts"):
        page = admin.page(path, q="words", owner="member2")
        assert ("Second" in page, "First words" in page) == (True, False), path


def test_commits_filter_by_member(hub, owner, teammate):
    for member, hash in ((owner, "1a2b3c4"), (teammate, "5d6e7f8")):
        hub.receive(member, DshLog().exchange("Commit", bash("git commit -m x", f"[main {hash}] x")))
    assert [commit["hash"] for commit in owner.items("/api/commits", owner="member2")] == ["5d6e7f8"]


def test_usage_filters_and_groups_by_member(hub, admin, same_id):
    usage = admin.json("/api/usage", by="owner")
    assert [(item["key"], item["sessions"], item["tool_calls"]) for item in usage["items"]] == [
        ("member1", 2, 4),
        ("member2", 1, 2),
    ]
    assert admin.json("/api/usage", owner="member2")["total"]["tokens"] == usage["items"][1]["tokens"]
    assert json.loads(hub.app.run("usage", "--by", "owner", "--json").out) == usage
    assert "owner=member2" in admin.page("/usage/", stack="owner")
    assert "First words" not in admin.page("/usage/", owner="member2")


def test_failures_filter_and_group_by_member(hub, admin, same_id):
    (group,) = admin.items("/api/failures")
    assert (group["count"], group["owners"]) == (4, ["member1", "member2"])
    assert [group["count"] for group in admin.items("/api/failures", owner="member1")] == [3]
    by_owner = admin.items("/api/failures/owners")
    assert [(row["owner"], row["sessions"], row["count"]) for row in by_owner] == [("member1", 2, 3), ("member2", 1, 1)]
    assert json.loads(hub.app.run("failures", "--by", "owner", "--json").out)["items"] == by_owner
    assert hub.app.run("failures", "--by", "owner").out.splitlines()[1].split()[:4] == ["member1", "1", "2", "3"]
    assert "?owner=member2" in admin.page("/failures/", group="owner")
    assert "Second words" not in admin.page("/failures/", owner="member1")


def test_only_the_owner_withdraws_a_session_and_only_by_its_whole_id(admin, owner, teammate, same_id):
    for other in (admin, teammate):
        assert other.client.delete("/api/sessions/member1:s1").status_code == 403
        assert other.client.post("/s/member1:s1/withdraw").status_code == 403
    assert teammate.client.delete("/api/sessions/member2:s").status_code == 400
    assert owner.client.delete("/api/sessions/s1").json() == {"withdrawn": ["s1"]}
    assert owner.client.delete("/api/sessions/s1").status_code == 403  # that is the teammate's now
    assert sorted(titles(admin)) == ["More words", "Second words"]


def test_a_withdrawn_session_goes_with_its_copies_and_stays_out_until_it_is_allowed(hub, owner, teammate):
    log = DshLog().exchange("Regretted", bash("ls"))
    logs = [log, log.fork("fork").exchange("On"), log.subagent("child", "Help").exchange("Helping")]
    hub.receive(owner, *logs)
    teammate.client.post("/s/s1/mark", {"starred": "1"})
    browsing = hub.in_browser(owner)
    assert "/s/member1%3Achild/" in browsing.page("/s/s1/withdraw")
    assert browsing.client.post("/s/s1/withdraw").status_code == 302
    hub.receive(owner, *logs)
    assert (teammate.ids(children=True), Block.objects.count(), Mark.objects.count()) == ([], 0, 0)

    allow = f"/account/withdrawn/{Forgotten.objects.get(key='s1').pk}/allow"
    assert allow in browsing.page("/account/")
    hub.in_browser(teammate).client.post(allow)
    assert Forgotten.objects.count() == 3
    browsing.client.post(allow)
    hub.receive(owner, *logs)
    assert teammate.ids(children=True) == ["s1"]
