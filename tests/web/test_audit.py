"""Verification, risks, files and rules, through the API and the pages."""

import pytest

from sessions_app.demo.builder import DshLog, bash, edit, read, write
from tests.support.audits import EDIT, FAILING, PASSING, nodes, risks, run


def test_partial_imports_equal_a_whole_one(app):
    log = run(FAILING, EDIT, PASSING, bash("echo x > a.py"), write("b.py", "x"))
    path, lines = log.save(app.home, compressed=False), log.lines()
    for end in [*range(2, len(lines), 3), len(lines)]:
        path.write_bytes(b"".join(lines[:end]))
        app.ingest()
    partial = app.snapshot(), app.of("s1", "files"), app.of("s1", "audit")
    app.new_store()
    app.ingest()
    assert (app.snapshot(), app.of("s1", "files"), app.of("s1", "audit")) == partial
    assert app.session()["verification"] == "stale"


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([bash("rm -rf src", "Denied", error=True, approval="rejected")], ["delete-tree"]),
        ([FAILING], ["never-put-right"]),
        ([FAILING, EDIT, PASSING, bash("grep x a.py", "", 1), read("gone.py", "No such file", error=True)], []),
        ([FAILING, FAILING, FAILING, PASSING], ["repeated"]),
        ([bash("python job.py | tail", "Traceback (most recent call last):")], ["error-words"]),
        ([bash("cat job.log", "error: old"), read("a.py", "error: x"), bash("python job.py", "0 errors")], []),
        ([bash("python job.py", "x" * 100_000)], ["large-output"]),
        ([bash("python job.py", None)], ["no-result"]),
    ],
)
def test_risks(app, calls, expected):
    app.ingest(run(*calls))
    assert risks(app) == expected


def test_a_turn_has_its_chain_and_what_is_loose_is_listed(app):
    log = DshLog().turn("Fix it").step(EDIT, think="Hmm").result("nobody", "stray output").step(say="Fixed.").end()
    app.ingest(log)
    (block,) = app.of("s1", "audit")
    assert [node["type"] for node in block["nodes"]] == ["intent", "reasoning", "action", "unattached", "final", "gap"]
    assert "stray output" in app.page("/s/s1/audit/")
    assert "stray output" not in app.page("/s/s1/audit/", type="final")
    assert app.page("/s/s1/audit/", compact=1).count('class="operation"') == 5


def test_paging_loses_no_action_of_a_long_turn(app):
    app.ingest(run(*(read(f"{number}.py") for number in range(130))).exchange("More", PASSING))
    assert len(nodes(app, "action", limit=1)) == 131
    assert len(nodes(app, "final", limit=1)) == 2
    assert "Read 98 files" in app.page("/s/s1/audit/")


def test_files_add_up_and_lead_to_other_sessions(app):
    refused = edit("config.py", "a", "b", "No match", error=True)
    app.ingest(
        run(EDIT, edit("/shop/cart.py", "b\n", "d\n"), refused, write("new.py", "x\n"), cwd="/shop"),
        run(EDIT, key="same", cwd="/shop"),
        run(EDIT, key="elsewhere", cwd="/blog"),
    )
    files = [(file["path"], file["added"], file["removed"]) for file in app.of("s1", "files", limit=1)]
    assert files == [("cart.py", 3, 2), ("new.py", 1, 0)]
    assert "Tried to edit <code>config.py" in app.page("/s/s1/files/")
    page = app.page("/s/s1/files/", path="cart.py")
    assert "/s/same/files/?path=" in page and "/s/elsewhere/files/?path=" not in page


def test_the_list_filters_by_evidence_files_and_problems(app):
    app.ingest(run(EDIT, PASSING, key="good"), run(FAILING, key="bad"))
    wanted = [("verification", "failed", "bad"), ("has", "problems", "bad"), ("file", "cart", "good")]
    for name, value, key in [*wanted, ("has", "changed_files", "good")]:
        page = app.page("/", **{name: value})
        assert [each for each in ("good", "bad") if f"/s/{each}/" in page] == [key]


def test_output_has_structure_and_a_pack_fences_it(app):
    app.ingest(run(FAILING, bash("git status -s", "?? ```new.py"), bash("rg -n total", "a.py:3:total\nb.py:9:total")))
    events = [node["event"] for node in nodes(app, "action")]
    for event, shown in zip(events, (">1 failed</span>", "<dt>untracked</dt>", "2 hits · 2 files"), strict=True):
        assert shown in app.page("/s/s1/inspector", e=event)
    assert "````text\n?? ```new.py\n````" in app.page("/s/s1/pack", e=events[1])
    app.page("/s/s1/pack", 404)


def test_a_pack_masks_secrets(app):
    key = "sk-" + "4f9a1c" * 6
    app.ingest(DshLog().exchange(f"use {key}", bash(f"deploy --key {key}", f"sent {key}")))
    pack = app.page("/s/s1/pack", e=app.of("s1", "tools")[0]["event"])
    assert ("deploy --key" in pack, "4f9a1c" in pack) == (True, False)
