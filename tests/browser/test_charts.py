from sessions_app.demo.builder import DshLog, bash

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
