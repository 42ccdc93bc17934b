import re

import pytest
from playwright.sync_api import expect

from sessions_app.demo.builder import DshLog, bash, read
from sessions_app.lib.compression import compress_with_checksum
from sessions_app.models import now_ms
from tests.browser.reading import row, top_of, wait_until_at


def recent():
    return DshLog(at=now_ms() - 600_000).turn("Work through the list")


def test_a_running_session_grows_in_place(app, visit):
    log = recent()
    for number in range(60):
        log.step(bash(f"echo {number}", f"output {number}"))
    app.ingest(log)
    with app.server() as site:
        page = visit(site, "/s/s1/story/")
        view = page.locator("#view")
        log.step(bash("echo followed")).save(app.home)
        expect(view.get_by_text("echo followed")).to_be_in_viewport()

        view.locator(".row", has_text="echo 20").locator(".chev").click()
        expect(view.get_by_text("output 20")).to_be_visible()
        top = view.evaluate("view => view.scrollTop = 300")
        for number in range(50):  # enough to need another window
            log.step(bash(f"later {number}"))
        log.step(bash("git push", approval="pending")).save(app.home)
        expect(page.locator("#news")).to_have_text(re.compile(r"\d+ new"))
        expect(page).to_have_title(re.compile("Waiting for approval"))
        expect(view.get_by_text("output 20")).to_be_visible()
        assert view.evaluate("view => view.scrollTop") == top
        page.locator("#news").click()
        expect(view.get_by_text("git push")).to_be_in_viewport()


def test_the_first_session_appears_and_the_list_tells_of_an_approval(app, visit):
    with app.server() as site:
        page = visit(site, "/")
        expect(page.get_by_text("No sessions yet")).to_be_visible()
        (log := recent()).step(bash("ls")).save(app.home)
        expect(page.locator("tr[data-row]")).to_contain_text("Running")
        log.step(bash("git push", approval="pending")).save(app.home)
        expect(page.locator("tr[data-row]")).to_contain_text("Waiting")
        expect(page).to_have_title(re.compile("Waiting for approval"))


def test_the_header_catches_up_after_a_cancelled_rename(app, visit):
    app.ingest(log := recent().step(bash("ls")))
    with app.server() as site:
        page = visit(site, "/s/s1/story/")
        page.get_by_label("More actions").click()
        page.get_by_role("button", name="Rename").click()
        log.step(bash("echo finished")).end().save(app.home)
        expect(page.locator("#view")).to_contain_text("echo finished")
        page.get_by_label("Name", exact=True).press("Escape")
        expect(page.locator("#head")).to_contain_text("Completed")


class GrowingLog:
    """A running session whose zstd log grows by one frame at a time, as an agent writes it."""

    def __init__(self, app, step_count):
        self.log = recent()
        for number in range(step_count):
            self.log.step(bash(f"echo item{number}x"))
        self.path = self.log.save(app.home)
        app.ingest()

    def append(self, *calls):
        written_count = len(self.log.records)
        for call in calls:
            self.log.step(call)
        with self.path.open("ab") as file:
            file.write(compress_with_checksum(b"".join(self.log.lines()[written_count:])))


def commands(word, count):
    return [bash(f"echo {word}{number}x") for number in range(count)]


@pytest.mark.parametrize("view", ["story", "flow"])
def test_a_long_session_counts_the_rows_that_arrive_below_the_reader(app, visit, view):
    log = GrowingLog(app, 130)
    with app.server() as site:
        page = visit(site, f"/s/s1/{view}/")
        row(page, "item90x").evaluate("row => row.scrollIntoView({block: 'center'})")
        top = top_of(row(page, "item90x"))
        log.append(*commands("new", 5))
        expect(page.locator("#news")).to_have_text("5 new")
        expect(row(page, "new4x")).to_be_attached()
        log.append(*commands("newer", 2))
        expect(page.locator("#news")).to_have_text("7 new")
        wait_until_at(row(page, "item90x"), top)
        page.locator("#news").click()
        expect(row(page, "newer1x")).to_be_in_viewport()
        expect(page.locator("#news")).to_be_hidden()


@pytest.mark.parametrize("view", ["story", "flow"])
def test_a_long_session_is_followed_at_its_end(app, visit, view):
    log = GrowingLog(app, 130)
    with app.server() as site:
        page = visit(site, f"/s/s1/{view}/")
        for word, count in [("few", 3), ("many", 120), ("last", 1)]:
            log.append(*commands(word, count))
            expect(row(page, f"{word}{count - 1}x")).to_be_in_viewport()
        expect(row(page, "many")).to_have_count(120)


def test_new_rows_are_counted_when_the_end_is_not_loaded(app, visit):
    log = GrowingLog(app, 250)
    with app.server() as site:
        page = visit(site, "/s/s1/story/?at=1")
        log.append(*commands("new", 5))
        expect(page.locator("#news")).to_have_text("5 new")
        page.locator("#news").click()
        expect(row(page, "new4x")).to_be_in_viewport()


@pytest.mark.parametrize("step_count", [2, 130])
def test_an_open_read_stays_open_and_in_place_when_more_reads_arrive(app, visit, step_count):
    log = GrowingLog(app, step_count)
    log.append(read("first.py", "the first text"))
    with app.server() as site:
        page = visit(site, "/s/s1/story/")
        row(page, "first.py").locator(".chev").click()
        text = page.locator("#view .body").get_by_text("the first text")
        expect(text).to_be_visible()
        page.locator("#view").evaluate("view => view.scrollTop = view.scrollHeight")
        top = top_of(text)
        log.append(read("second.py"), read("third.py"))
        expect(row(page, "third.py")).to_be_attached()
        expect(text).to_be_visible()
        wait_until_at(text, top)


def test_a_result_that_arrives_keeps_the_inspectors_tab(app, visit):
    log = recent().step(bash("make", None))
    app.ingest(log)
    with app.server() as site:
        page = visit(site, "/s/s1/story/")
        row(page, "make").click()
        page.locator("#inspector").get_by_role("button", name="Raw").click()
        expect(page.locator("#inspector")).to_contain_text("tool/call")
        call = next(record for record in log.records if record["type"] == "tool/call")
        log.result(call["data"]["callId"], "built at last").save(app.home)
        expect(page.locator("#inspector .source").last).to_contain_text("built at last")
        expect(page.locator("#inspector button[aria-current]")).to_have_text("Raw")
