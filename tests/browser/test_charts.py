import re
from itertools import pairwise

from playwright.sync_api import expect

from sessions_app.demo.builder import DshLog, bash
from tests.support.costs import import_priced, used
from tests.support.usage import usage_log

# This counts the shapes that are filled with a strong red, whatever their class is.
COUNT_RED_SHAPES = """() =>
[...document.querySelectorAll(":is(.drawing, .stacked) :is(rect, path)")].filter((shape) => {
  const [red, green, blue] = getComputedStyle(shape).fill.match(/^rgb\\((\\d+), (\\d+), (\\d+)/)?.slice(1) ?? [];
  return red > 180 && green < 110 && blue < 110;
}).length"""


def test_solid_red_means_failure_and_nothing_else(app, visit):
    calls = [bash("make", ms=9000), bash("ls"), bash("pip install tabulate", approval="allowed-once")]
    healthy = DshLog("healthy").exchange("build", *calls).turn("again").retry("Busy", 2000).step(say="Done.").end()
    app.ingest(healthy, DshLog("broken").exchange("build", bash("make", "error", 2)))
    with app.server() as site:
        for theme in ("light", "dark"):
            for key, has_red in (("healthy", False), ("broken", True)):
                page = visit(site, f"/s/{key}/timeline/", color_scheme=theme)
                page.locator(".minimap").wait_for()
                assert bool(page.evaluate(COUNT_RED_SHAPES)) is has_red


def test_a_click_on_a_spike_among_many_steps_gives_that_step_and_its_cost(app, visit):
    log = DshLog().turn("go")
    for number in range(1, 301):
        log.step(bash("ls"), usage=used(100, 10_000, output=4000 if number == 152 else 0))
    import_priced(app, log.end())
    with app.server() as site:
        page = visit(site, "/s/s1/tokens/")
        expect(page.locator("#steps .row").first).to_contain_text(re.compile(r"T1 S152.*~\$21\.10", re.DOTALL))
        page.locator("#by-step .k-output:not(li)").click()
        expect(page.locator("#inspector header")).to_contain_text("T1 S152")
        expect(page.locator("#inspector")).to_contain_text("~$21.10")


def test_the_dates_under_the_usage_chart_do_not_overlap(app, visit):
    app.ingest(usage_log("a"), usage_log("b", at="2026-03-22T12:00"))
    with app.server() as site:
        for width in (1440, 720, 390):
            labels = visit(site, "/usage/", width).locator(".axis-labels text:visible").all()
            boxes = [label.bounding_box() for label in labels]
            assert len(boxes) >= 4
            assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))


def test_the_minimap_follows_the_first_page_and_is_part_of_the_next(app, visit):
    app.ingest(DshLog().exchange("build", bash("make", ms=9000)))
    with app.server() as site:
        page = visit(site, "/s/s1/story/")
        expect(page.locator(".minimap .b-tool")).to_have_count(1)
        assert page.locator(".minimap-space").count() == 0
        assert 'class="minimap drawing"' in page.request.get(page.url).text()
