import html
import json
import re
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest
from django.core.management.base import CommandError
from markdown_it import MarkdownIt

from sessions_app.db.sqlite.masked import snapshot
from sessions_app.demo.builder import Call, DshLog, bash, edit, plan
from sessions_app.exports import FORMATS, highlights
from sessions_app.models import Session
from tests.analysis.test_masking import KEY, RANDOM

MARKUP = '<img src="/probe" onerror="x()"><script>x()</script>'


def worked():
    log = DshLog().title("Fix the cart").turn("Round the total")
    log.step(bash("pytest", "1 failed", 1, ms=900), bash("ls", "cart.py", ms=1200), think="Wait, it truncates.")
    log.step(edit("cart.py", "int(x)", "round(x)"), plan(("Round", "completed")))
    log.step(bash("rm -rf /cache", "refused", approval="rejected", reason="outside the workspace"))
    return log.step(say="It rounds now.").end()


def exported(app, format="html", *options):
    return app.run("export", "s1", "--format", format, *options).out


def test_the_report_has_every_part_and_needs_nothing_else(app):
    app.ingest(worked())
    report = exported(app)
    for fact in ("Fix the cart", "It rounds now.", "1 failed", "+round(x)", "it truncates", "outside the workspace"):
        assert fact in report
    for part in ('id="drawing"', "Where the time went", "Tokens by step", "No secrets were found"):
        assert part in report
    assert not re.search(r"<script|<link|<img| src=| hx-|@import", report)
    ids = re.findall(r' id="([^"]+)"', report)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r' href="([^"]*)"', report)) <= {f"#{name}" for name in ids}


@pytest.mark.parametrize("format", FORMATS)
def test_the_menu_the_api_and_the_command_give_the_same_file(app, format):
    app.ingest(worked())
    address = html.unescape(re.search(rf'href="([^"]*export\?format={format}[^"]*)" download', app.page("/s/s1/"))[1])
    response, path = app.client.get(address), app.folder / f"out{FORMATS[format].suffix}"
    assert "Wrote" in app.run("export", "s", "-o", path).err
    assert f"dsh-s1{FORMATS[format].suffix}" in response["Content-Disposition"]
    files = (response.getvalue().decode(), path.read_bytes().decode(), exported(app, format))
    assert len({re.sub(r"Exported by dshviz on [^(]*", "", text) for text in files}) == 1


@pytest.mark.parametrize("format", FORMATS)
def test_no_field_gives_a_secret_away(app, format):
    log = DshLog(cwd=f"/tmp/{KEY}").title(f"About {KEY}").turn(f"use {KEY}").retry(f"bad key {KEY}", 100)
    log.step(Call(KEY, {KEY: [KEY], "password": "swordfish"}, f"line\n{KEY}"), think=f"Wait, {KEY}")
    log.step(bash(f"echo {KEY}", f"error: {KEY}", 1, approval="allowed-once", reason=KEY), plan((KEY, "pending")))
    log.step(edit(f"{KEY}.txt", "a", KEY), say=KEY).end("error", error={"message": KEY}).compact(KEY)
    app.ingest(log, log.subagent("child", f"With {KEY}").exchange(KEY))
    Session.objects.filter(key="s1").update(name=f"Named {KEY}")
    response = app.client.get("/api/sessions/s1/export", {"format": format})
    assert not re.search(f"{RANDOM[:6]}|swordfish", response.getvalue().decode())
    assert response["X-Masked-Secrets"] == "2"
    assert KEY in exported(app, format, "--no-redact")
    assert KEY in app.page("/api/sessions/s1/export", format=format, redact="false")
    assert KEY in app.session()["title"], "the store itself is as it was"


def test_a_secret_across_any_cut_is_masked(app):
    log = DshLog()
    for cut in (160, 80, 200, 500, 1000, 1500, 3000, 4000, 16_000):
        secret = f"{RANDOM}{cut}"
        text = f"{('so ' * cut)[: cut - 20]} db://a:{secret}@host {'on ' * 3000}"
        log.turn(text).step(bash(text, text, 1, approval="allowed-once", reason=text), think=text, say=text).end()
    app.ingest(log)
    assert app.session()["title"].endswith(RANDOM[:12])
    for format in FORMATS:
        assert RANDOM[:4] not in exported(app, format), format
    assert "9 secrets were masked." in exported(app)


def test_the_report_says_when_it_is_not_masked(app):
    app.ingest(worked())
    assert "Secrets are not masked" in exported(app, "html", "--no-redact")


def test_the_report_marks_its_cuts_and_the_other_formats_make_none(app, monkeypatch):
    monkeypatch.setattr(highlights, "MAX_CALLS", 6)
    monkeypatch.setattr(highlights, "MAX_MESSAGES", 4)
    log, output = DshLog(), "\n".join(f"line {number} of the output" for number in range(2000))
    for turn in range(20):
        log.turn(f"ask {turn}").step(bash(f"job {turn}", output, int(turn == 10)), think=f"thought {turn}").end()
    app.ingest(log)
    report = exported(app)
    assert "job 10" in report and "line 1000 " not in report
    for mark in ("Left out: 1,92", "Messages left out here: 16", "of 20 calls", "12 of 20 passages"):
        assert mark in report
    assert exported(app, "md").count(output) == 20
    document = json.loads(exported(app, "json"))
    assert document["tools"][0]["output"] == output
    assert output in [event["text"] for event in document["events"]]


def test_a_picture_is_left_out_and_said_to_be(app):
    picture = {"type": "image", "attachment": {"attachmentId": "sha256:" + "0" * 64}}
    app.ingest(DshLog().turn().begin_step().message([{"type": "text", "text": "See"}, picture]).step(say="Seen").end())
    assert "<img" not in exported(app)
    assert "Pictures are left out." in exported(app) and "Pictures are left out." in exported(app, "md")
    assert "Attached picture" in app.page("/s/s1/story/")


def test_text_from_the_log_stays_text(app):
    log = DshLog().title(MARKUP).exchange(MARKUP, Call(MARKUP, {MARKUP: MARKUP}, f"```\n{MARKUP}"), answer="```\n# x")
    app.ingest(log.exchange("![a](https://x.test/a.png)", answer="Use `<div>` **here**.\n\n## Turn 9"))
    assert not re.search("<img|<script", exported(app))
    rendered = MarkdownIt("commonmark").render(exported(app, "md"))
    assert not re.search("<img|<script", rendered)
    assert "<code>&lt;div&gt;</code> <strong>here</strong>" in rendered
    outside_quotes = re.sub(r"(?s)<blockquote>.*?</blockquote>", "", rendered)
    assert re.findall(r"<h2>(Turn \d)", outside_quotes) == ["Turn 1", "Turn 2"]


def test_markdown_tells_the_conversation_in_order(app):
    app.ingest(worked())
    text = exported(app, "md")
    told = ["> Round the total", "truncates", "bash · exit 1", "1 failed", "+round(x)", "Rejected", "> It rounds now."]
    assert sorted(told, key=text.index) == told
    assert text.count("1 failed") == 1 and "- [x] Round" in text


def test_json_agrees_with_the_api(app):
    app.ingest(worked())
    document = json.loads(exported(app, "json"))
    assert document["session"] == app.session()
    assert document["tools"] == app.of("s1", "tools")
    assert document["approvals"] == app.of("s1", "approvals")
    assert len(document["events"]) == app.session()["counts"]["events"]
    assert sum(usage["output"] for usage in document["usage"]) == app.session()["usage"]["output"]


def test_slices_of_a_trace_never_overlap_on_a_thread(app):
    app.ingest(worked())
    slices = [event for event in json.loads(exported(app, "trace"))["traceEvents"] if event["ph"] == "X"]
    for one, other in pairwise(sorted(slices, key=lambda event: (event["tid"], event["ts"], event["dur"]))):
        assert one["tid"] != other["tid"] or one["ts"] + one["dur"] <= other["ts"]
    by_subject = {event["args"].get("subject"): event for event in slices}
    assert by_subject["pytest"]["tid"] != by_subject["ls"]["tid"]
    assert by_subject["pytest"]["dur"] == app.of("s1", "tools")[0]["duration_ms"] * 1000


def test_an_empty_session_exports(app):
    app.ingest(DshLog())
    assert "Untitled session" in exported(app) and "Untitled session" in exported(app, "md")
    assert json.loads(exported(app, "json"))["tools"] == []
    assert json.loads(exported(app, "trace"))["otherData"]["id"] == "s1"


def test_bad_requests_name_their_cause(app):
    app.ingest(worked(), DshLog("s2"))
    assert "format" in app.json("/api/sessions/s1/export", 400, format="pdf")["error"]
    assert "nobody" in app.json("/api/sessions/nobody/export", 404)["error"]
    for arguments, cause in ((["nobody"], "No session"), (["s"], "More than one"), (["s1", "-o", "no/dir/x"], "dir")):
        with pytest.raises(CommandError, match=cause):
            app.run("export", *arguments)


def test_an_export_neither_blocks_an_import_nor_sees_it(app):
    app.ingest(worked())
    with snapshot(), closing(sqlite3.connect(app.data / "dshviz.sqlite3", timeout=0)) as writer:
        assert Session.objects.get().name == ""
        writer.execute("UPDATE sessions_app_session SET name = 'later'")
        writer.commit()
        assert Session.objects.get().name == ""
    assert Session.objects.get().name == "later"
