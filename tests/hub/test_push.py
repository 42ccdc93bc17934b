import hashlib
import json
import re

from django.db import transaction

from dshviz.hub.models import Token
from sessions_app.agents import SOURCES
from sessions_app.db.store import locks
from sessions_app.demo.builder import DshLog, bash
from sessions_app.ingest.forget import forget, undo_forget
from sessions_app.ingest.session_locks import lock_name
from sessions_app.models import Forgotten, Session, SideFile
from tests.agents.claude_logs import ClaudeLog
from tests.support.app import eventually
from tests.support.peers import padded
from tests.support.pushing import Laptop, turns_on_hub
from tests.support.samples import SAMPLES

PICTURE = b"GIF89a, not much of a picture"
PICTURE_DIGEST = hashlib.sha256(PICTURE).hexdigest()


def kilobytes_sent(ran):
    number, unit = re.search(r"\(([\d.]+) (\w+) transferred", ran.out).groups()
    return float(number) * {"B": 0.001, "kB": 1, "MB": 1000}[unit]


def output_of(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return out


def test_the_hub_derives_from_every_agents_log_what_the_member_has(laptop):
    for sample in SAMPLES.values():
        sample(laptop.app)
    torn = DshLog("torn").exchange("cut short").save(laptop.home)
    torn.write_bytes(torn.read_bytes()[:-8])
    output_of(laptop.spawn("push", laptop.url, "--all"))
    own = json.loads(output_of(laptop.spawn("list", "--json")))["items"]
    on_hub = laptop.member.items("/api/sessions")
    differing = dict.fromkeys(["machine", "path", "owner", "links", "file_size", "changed_at"])
    assert {row["source"] for row in on_hub} == set(SOURCES)
    assert [row | differing for row in on_hub] == [row | differing for row in own]


def test_only_changes_are_sent(laptop):
    laptop.app.write(f".dsh/attachments/v1/objects/{PICTURE_DIGEST[:2]}/{PICTURE_DIGEST}", PICTURE)
    log = padded(DshLog().exchange("first"), 1 << 20)
    log.message([{"type": "image", "attachment": {"attachmentId": f"sha256:{PICTURE_DIGEST}"}}])
    first = laptop.push(log)
    assert ("1 session, 1 side file" in first.out, "1 new" in first.out, kilobytes_sent(first) > 500) == (True,) * 3
    assert "nothing\n0 new, 0 updated, 1 unchanged" in laptop.push().out
    grown = laptop.push(log.exchange("second"))
    assert ("1 updated" in grown.out, "side file" in grown.out, kilobytes_sent(grown) < 5) == (True, False, True)
    assert laptop.member.page("/s/s1/log").encode() == b"".join(log.lines())
    assert laptop.member.client.get("/s/s1/picture", {"name": SideFile.objects.get().name}).content == PICTURE

    log.records[-1]["time"] += 1
    assert "1 updated" in laptop.push(log).out
    assert laptop.member.page("/s/s1/log").encode() == b"".join(log.lines())


def test_two_machines_of_one_member_share_a_session(laptop):
    desk = Laptop(laptop.member, laptop.url, "desk")
    log = DshLog().exchange("first")
    desk.push(log)
    laptop.push(log.exchange("second"))
    assert all("nothing" in machine.push().out for machine in (desk, laptop))
    desk.push(DshLog().exchange("first").wait(9000).exchange("another way"))
    prompts = sorted(prompt["text"] for prompt in laptop.member.items("/api/prompts"))
    assert prompts == ["another way", "first", "second"]
    assert all("nothing" in machine.push().out for machine in (desk, laptop))


def test_a_worktree_that_only_the_members_disk_shows_keeps_its_project(hub, laptop):
    main, worktree = laptop.home / "shop", laptop.home / "fix"
    laptop.app.write("shop/.git/worktrees/fix/commondir", "../..\n")
    laptop.app.write("fix/.git", f"gitdir: {main / '.git/worktrees/fix'}\n")
    log = DshLog(cwd=str(worktree)).exchange("first")
    laptop.push(log)
    (worktree / ".git").unlink()
    Laptop(hub.add("member2"), laptop.url).push(DshLog("s2", cwd=str(worktree)).exchange("mine"))
    laptop.push(log.exchange("second"))
    assert dict(Session.objects.values_list("owner", "project")) == {"member1": str(main), "member2": str(worktree)}


def test_another_members_ids_reach_nothing_of_theirs(hub, laptop):
    first = DshLog().exchange("mine", bash("pytest", "1 failed", 1))
    laptop.push(first, DshLog("gone").exchange("mine"), DshLog("tree").exchange("Go.", bash("ls")))
    forget(Session.objects.get(key="gone"))
    before = list(Session.objects.order_by("pk").values())

    other = Laptop(hub.add("member2"), laptop.url)
    of_tree = DshLog("tree").exchange("Go.", bash("ls"))
    other.push(
        first.exchange("theirs", bash("git worktree add /tmp/x")),
        DshLog("gone").exchange("theirs"),
        of_tree.subagent("child", "test").exchange("test", bash("pytest", "1 failed", 1)),
        of_tree.fork("fork").exchange("theirs"),
    )
    theirs = Session.objects.filter(owner="member2")
    assert dict(theirs.values_list("key", "parent")) == {"s1": None, "gone": None, "child": None, "fork": None}
    forget(theirs.get(key="s1"))
    assert list(Session.objects.filter(owner="member1").order_by("pk").values()) == before
    assert "1 updated" in laptop.push(first).out


def test_shared_messages_make_a_fork_only_of_the_same_members_session(hub, laptop):
    other = Laptop(hub.add("member2"), laptop.url)
    log = ClaudeLog().exchange("first")
    laptop.push(log)
    fork = log.fork("fork").exchange("second")
    other.push(fork)
    assert list(Session.objects.values_list("parent_key", "own_from")) == [("", 1), ("", 1)]
    laptop.push(fork)
    assert list(Session.objects.exclude(parent=None).values_list("owner", "parent__owner")) == [("member1", "member1")]


def test_a_withdrawn_session_stays_away_until_it_is_restored(laptop):
    log = DshLog().exchange("first")
    laptop.push(log)
    forget(Session.objects.get())
    ran = laptop.push(
        log.exchange("second"), log.subagent("late", "look").exchange("look"), log.fork("fork").exchange("on")
    )
    assert ("withdrawn from the hub: 3 sessions" in ran.out, turns_on_hub()) == (True, {})
    undo_forget(Forgotten.objects.get())
    laptop.push()
    assert turns_on_hub() == {("member1", "s1"): 2, ("member1", "late"): 1, ("member1", "fork"): 1}


def test_a_watch_sends_changes_and_not_what_was_withdrawn_and_ends_with_its_token(laptop):
    log, withdrawn = DshLog().exchange("first"), DshLog("withdrawn").exchange("first")
    for each in (log, withdrawn):
        each.save(laptop.home)
    with laptop.spawn("push", laptop.url, "--project", log.cwd, "--watch") as watch:
        try:
            eventually(lambda: "Watching" in watch.stdout.readline())
            forget(Session.objects.get(key="withdrawn"))
            for each in (withdrawn, DshLog("other", cwd="/elsewhere"), log):
                each.exchange("second").save(laptop.home)
            eventually(lambda: turns_on_hub() == {("member1", "s1"): 2})
            Token.objects.all().delete()
            log.exchange("third").save(laptop.home)
            assert (watch.wait(60), "revoked" in watch.stderr.read()) == (1, True)
        finally:
            watch.kill()
    assert turns_on_hub() == {("member1", "s1"): 2}


def test_a_push_does_not_wait_for_the_import_of_another_session(laptop):
    laptop.push(DshLog("busy").exchange("first"))
    Session.objects.update(audit_due=True)
    desk = Laptop(laptop.member, laptop.url, "desk")
    DshLog("free").exchange("first").save(desk.home)
    with (
        desk.spawn("push", desk.url, "--all") as pushing,
        locks.import_lock(),
        locks.lock_sessions([lock_name("member1", "dsh", "busy")]),
        transaction.atomic(),
    ):
        Session.objects.filter(key="busy").update(title="being written")
        assert "1 new" in output_of(pushing)
