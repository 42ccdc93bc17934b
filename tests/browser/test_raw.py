import re

from playwright.sync_api import expect

from tests.browser.long_logs import LONG, long_site_logs


def test_y_copies_the_link_of_the_line_that_j_reached(visit, long_site):
    page = visit(long_site, f"{LONG}raw/?line=20")
    page.keyboard.press("j")
    page.keyboard.press("y")
    expect(page.locator("#toast")).to_have_text("Copied")
    page.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(page.locator(".chosen")).to_have_id("line21")


def test_a_line_taller_than_the_view_is_shown_from_its_start(visit, long_site):
    log = next(long_site_logs())
    line = next(number for number, record in enumerate(log.records, 1) if record["type"] == "todo/write")
    page = visit(long_site, f"{LONG}raw/?line={line}")
    assert page.locator(".chosen").bounding_box()["height"] > 900
    expect(page.locator(".chosen > summary")).to_be_in_viewport()


def test_a_seq_inside_a_packed_line_is_in_view_with_its_text(visit, long_site):
    log = next(log for log in long_site_logs() if log.key == "packed")
    packed = next(record for record in log.records if record["type"] == "text-chunks")
    texts = packed["data"]["texts"]
    seq = packed["seq0"] + len(texts) - 1
    page = visit(long_site, f"/s/packed/raw/?seq={seq}")
    expect(page.locator(".chosen mark", has_text=f"seq {seq}")).to_be_in_viewport()
    expect(page.locator(".chosen dt:has(mark) + dd")).to_have_text(texts[-1])


def test_a_line_past_the_end_gives_a_message_above_the_last_lines(visit, long_site):
    page = visit(long_site, "/s/short1/raw/")
    page.get_by_label("Go to line").fill("99999")
    page.keyboard.press("Enter")
    expect(page.locator("#view [role=alert]")).to_have_text("The log has no line 99999.")
    expect(page.locator(".fold.raw").last).to_contain_text(re.compile("turn/end"))
