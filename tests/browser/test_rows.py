"""How the rows of calls look: which of them are red, and what is left of a long path."""

from sessions_app.demo.builder import DshLog, bash, edit

LONG_PATH = "services/billing/internal/discounts/seasonal/percentages/rounding.py"
SOLID_RED_TEXTS = """() => [...document.querySelectorAll("#view *")]
    .filter(element => getComputedStyle(element).backgroundColor === "rgb(211, 47, 47)")
    .map(element => element.textContent.trim())"""
NAME_IS_INSIDE_ITS_BOX = """path => {
    const text = path.querySelector("bdi").firstChild, name = new Range(), box = path.getBoundingClientRect();
    name.setStart(text, text.data.lastIndexOf("/"));
    name.setEnd(text, text.data.trimEnd().length);
    const { left, right } = name.getBoundingClientRect();
    return path.scrollWidth > path.clientWidth && left >= box.left && right <= box.right + 1;
}"""


def test_only_a_failed_call_is_solid_red(app, visit):
    app.ingest(DshLog().exchange("Go", bash("make docs", approval="allowed-once"), bash("make zip", "No rule", 2)))
    with app.server() as site:
        for view in ("story", "flow", "audit"):
            assert set(visit(site, f"/s/s1/{view}/").evaluate(SOLID_RED_TEXTS)) == {"exit 2"}


def test_a_path_that_is_cut_on_a_phone_keeps_its_file_name(app, visit):
    app.ingest(DshLog().exchange("Go", edit(LONG_PATH, "a", "b")))
    with app.server() as site:
        for view in ("story", "flow", "audit", "files"):
            assert visit(site, f"/s/s1/{view}/", 390).locator("#view .path").first.evaluate(NAME_IS_INSIDE_ITS_BOX)
