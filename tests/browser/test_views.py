import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from sessions_app.web.session.pages import VIEWS

SESSION = "/s/demo-double-receipts/"
PATHS = [
    "/",
    "/search/?q=receipt",
    "/blame/?path=coupons.py",
    "/s/demo-coupons/",
    "/sources/",
    "/prompts/",
    "/usage/",
    "/settings/",
    *(f"{SESSION}{view}/" if view else SESSION for view in VIEWS),
]


def clipboard(page):
    expect(page.locator("#toast")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_no_page_has_a_serious_accessibility_fault(visit, demo, theme):
    page, faults = visit(demo, "/", color_scheme=theme), []
    for path in [*PATHS, f"{SESSION}story/?e=21&q=receipt"]:
        page.goto(path)
        violations = Axe().run(page).response["violations"]
        serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
        faults += [
            (path, violation["id"], node["html"][:120]) for violation in serious for node in violation["nodes"][:2]
        ]
    assert faults == []


@pytest.mark.parametrize("width", [1024, 390])
def test_nothing_scrolls_sideways(visit, demo, width):
    page = visit(demo, "/", width)
    for path in PATHS:
        page.goto(path)
        wide = page.evaluate(
            "[...document.querySelectorAll('html, #view, #content')].some(e => e.scrollWidth > e.clientWidth)"
        )
        assert not wide, path


def test_a_chinese_search_opens_its_row(visit, demo):
    page = visit(demo, "/", locale="zh-CN")
    expect(page.locator(".topbar nav")).to_contain_text("会话")
    page.keyboard.press("/")
    page.keyboard.type("原子性")
    page.keyboard.press("Enter")
    page.locator(".hit").click()
    expect(page.locator("#view .fold[open] .body mark:not(.turning)")).to_be_in_viewport()
    page.get_by_role("button", name="EN").click()
    expect(page.locator(".topbar nav")).to_contain_text("Sessions")


def test_filters_apply_as_they_change(visit, demo):
    page = visit(demo, "/")
    page.get_by_label("Filter by title, id or path").fill("ledger")
    expect(page.locator("tr[data-row]")).to_have_count(1)


def test_search_hits_are_filtered_by_type_at_once(visit, demo):
    page = visit(demo, "/search/?q=receipt")
    page.get_by_text("Types").click()
    page.get_by_label("Reasoning").check()
    expect(page.locator(".hit .chip:not(.g-reasoning)")).to_have_count(0)
    expect(page.locator(".hit .chip").first).to_have_css("background-color", "rgb(255, 248, 225)")


def test_summary_statements_open_in_the_inspector_and_the_selection_lives_in_the_address(visit, demo):
    page = visit(demo, SESSION)
    page.locator("#minor-failures > summary").click()
    page.locator("#view .row", has_text="Rate limit").click()
    expect(page.locator("#inspector")).to_contain_text("HTTP 429")
    page.get_by_role("link", name="Story", exact=True).click()
    expect(page.locator("#view .selected")).to_contain_text("Rate limit")
    page.locator("#view .row", has_text="ruff check").click()
    expect(page.locator("#inspector")).to_contain_text("All checks passed!")
    page.go_back()
    expect(page.locator("#inspector")).to_contain_text("HTTP 429")
    page.locator("#inspector").get_by_role("button", name="Raw").click()
    expect(page.locator("#inspector")).to_contain_text("llm/retry")


def test_folded_reads_unfold(visit, demo):
    page = visit(demo, f"{SESSION}story/")
    page.get_by_text("Read 3 files").click()
    expect(page.locator("#view").get_by_text("orders/models.py")).to_be_visible()


def test_code_in_a_reply_can_be_copied(visit, demo):
    page = visit(demo, f"{SESSION}story/")
    page.locator("#view .prose pre .copy").click()
    assert clipboard(page).strip() == "transaction.on_commit(lambda: send_receipt(order))"


def test_the_conversation_switch_hides_calls(visit, demo):
    page = visit(demo, f"{SESSION}story/")
    page.get_by_label("Conversation only").check()
    expect(page.locator("#view .fold")).to_have_count(0)


def wait_until_the_timeline_fits(page):
    """The timeline is drawn again when its width changes, and that replaces its bars."""
    page.wait_for_function("() => Math.abs(drawing.dataset.width - drawing.clientWidth) < 1")


def test_the_timeline_hovers_selects_zooms_and_picks_a_range(visit, demo):
    page = visit(demo, f"{SESSION}timeline/")
    wait_until_the_timeline_fits(page)
    bar = page.locator('#drawing [data-tip*="pytest -q"]')
    assert bar.bounding_box()["y"] != page.locator('#drawing [data-tip*="ruff check"]').bounding_box()["y"]
    bar.hover()
    expect(page.locator("#tip")).to_contain_text("16.5 s")
    bar.click()
    expect(page.locator("#inspector")).to_contain_text("48 passed")
    wait_until_the_timeline_fits(page)
    page.keyboard.press("w")
    expect(page.locator("#drawing")).not_to_have_attribute("data-left", "0")
    page.keyboard.press("f")
    expect(page.locator("#drawing")).to_have_attribute("data-left", "0")
    box = page.locator("#drawing").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.15, box["y"] + 10, steps=3)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"from=\d+&to=\d+"))
    page.get_by_role("link", name=re.compile("^Flow")).click()
    expect(page.locator("#view")).to_contain_text("payments/webhooks.py")
    expect(page.locator("#view")).not_to_contain_text("ruff check")


def test_flow_forks_and_expands_with_terminal_colours(visit, demo):
    page = visit(demo, f"{SESSION}flow/")
    expect(page.locator(".forked").first.locator(".node")).to_have_count(3)
    failed = page.locator(".node.failed").first
    expect(failed).to_have_css("border-top-color", "rgb(211, 47, 47)")
    failed.locator(".chev").click()
    expect(failed.locator(".output .fg1.bold").first).to_contain_text("AssertionError")


def test_reasoning_is_highlighted_and_folds(visit, demo):
    page = visit(demo, f"{SESSION}reasoning/")
    expect(page.locator(".thought mark", has_text="Actually")).to_be_visible()
    page.get_by_role("button", name="Fold all").click()
    expect(page.locator("#view .thought").first).to_be_hidden()


def test_a_todo_cell_opens_its_list(visit, demo):
    page = visit(demo, f"{SESSION}todos/")
    page.locator(".matrix tbody a").first.click()
    expect(page.locator("#inspector .todos li")).to_have_count(4)


def test_approvals_are_coloured_by_outcome(visit, demo):
    page = visit(demo, f"{SESSION}approvals/")
    expect(page.locator(".request .badge.allowed")).to_have_css("border-left-color", "rgb(233, 30, 99)")
    expect(page.locator(".request > header > .badge.denied")).to_have_css("background-color", "rgb(198, 40, 40)")


def test_a_token_column_opens_its_step(visit, demo):
    page = visit(demo, "/s/demo-type-hints/tokens/")
    expect(page.locator(".compacted").first).to_be_attached()
    page.locator(".column").first.click()
    expect(page.locator("#inspector")).to_contain_text("7,200 in")


def test_a_raw_line_opens_its_event(visit, demo):
    page = visit(demo, f"{SESSION}raw/")
    page.locator(".fold.raw.g-user > summary").first.click()
    expect(page.locator(".chosen")).to_have_css("background-color", "rgb(232, 245, 233)")
    expect(page.locator("#inspector")).to_contain_text("Some customers")


def test_a_compaction_leads_to_what_it_replaced(visit, demo):
    page = visit(demo, "/s/demo-type-hints/story/?group=session")
    page.locator(".compaction > summary").first.click()
    page.locator("#view").get_by_role("link", name="the first").click()
    expect(page.locator("#view .selected")).to_contain_text("Add type hints to the accounts package")


def test_a_subagent_and_its_parent_link_to_each_other(visit, demo):
    page = visit(demo, f"{SESSION}story/")
    page.locator("#view .subagent").click()
    page.locator("#head").get_by_role("link", name="Stop sending receipts twice").click()
    expect(page.locator("#view .selected")).to_contain_text("Delegated")


def test_a_fork_and_its_parent_link_to_each_other(visit, demo):
    page = visit(demo, SESSION)
    page.locator("#view .subagent", has_text="Redis").click()
    expect(page.locator("#head")).to_contain_text("Fork of")


def test_a_session_can_be_read_with_the_keyboard_alone(visit, demo):
    page = visit(demo, SESSION)
    selected, press = page.locator("#view .selected"), page.keyboard.press

    def go(key, url):
        with page.expect_navigation(url=re.compile(url)):
            press(key)

    go("2", "/story/")
    for key, text in [
        ("e", "test_webhooks.py -q"),
        ("e", "Rate limit"),
        ("E", "test_webhooks.py -q"),
        ("J", "Turn 2"),
        ("j", "Add a line"),
        ("k", "Turn 2"),
        ("K", "Turn 1"),
        ("e", "test_webhooks.py -q"),
    ]:
        press(key)
        expect(selected).to_contain_text(text)
    press("Enter")
    expect(page.locator("#view .fold[open] .body")).to_contain_text("AssertionError")
    press("y")
    assert clipboard(page) == page.url
    page.evaluate(
        "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '?', isComposing: true, bubbles: true}))"
    )
    expect(page.locator("#keys")).to_be_hidden()
    press("?")
    expect(page.locator("#keys")).to_be_visible()
    press("Escape")
    go("r", r"/raw/\?e=")
    expect(page.locator(".chosen")).to_contain_text("tool/call")
    press("g")
    page.keyboard.type("2")
    go("Enter", "seq=2")
    go("]", "demo-other-senders")
    go("[", "demo-double-receipts")
    go("Escape", r"\d/$")


def test_a_starred_session_is_found_by_the_filter(visit, demo):
    page = visit(demo, "/s/demo-redis-instead/")
    page.get_by_role("button", name="Star").click()
    expect(page.get_by_role("button", name="Star")).to_have_attribute("aria-pressed", "true")
    page.goto("/?starred=1")
    expect(page.locator("tr[data-row]")).to_have_count(1)


def test_a_session_can_be_renamed(visit, demo):
    page = visit(demo, "/s/demo-redis-instead/")
    page.get_by_label("More actions").click()
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type("Redis <b>idea</b>\n")
    expect(page.locator("#head h1")).to_have_text("Redis <b>idea</b>")


def test_the_id_can_be_copied(visit, demo):
    page = visit(demo, "/s/demo-redis-instead/")
    page.get_by_label("More actions").click()
    page.get_by_role("button", name="Copy the id").click()
    assert clipboard(page) == "demo-redis-instead"


def test_the_theme_and_the_inspector_width_survive_a_reload(visit, demo):
    page = visit(demo, "/s/demo-redis-instead/?e=n5")
    page.get_by_role("button", name="Light or dark").click()
    page.locator(".resizer").drag_to(page.locator("#view"), target_position={"x": 600, "y": 5})
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    expect(page.locator(".inspector")).to_have_css("width", "600px")


def test_times_are_in_the_browsers_zone(visit, demo):
    clocks = []
    for zone in ("UTC", "Asia/Shanghai"):
        page = visit(demo, "/sources/", timezone_id=zone)
        expect(page.locator("html")).to_have_attribute("data-utc-offset", "0" if zone == "UTC" else "480")
        page.goto(f"{SESSION}story/")
        clocks.append(int(page.locator(".message time").first.inner_text()[:2]))
    assert (clocks[1] - clocks[0]) % 24 == 8


def test_every_node_of_the_flow_has_room_for_its_title(visit, demo):
    titles = visit(demo, f"{SESSION}flow/").locator(".node .title")
    assert min(titles.evaluate_all("titles => titles.map(title => title.offsetWidth)")) > 100
