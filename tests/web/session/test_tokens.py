import re

import pytest

from sessions_app.demo.builder import DshLog, bash, read
from sessions_app.serializers.common import iso_time
from tests.support.costs import import_priced, used
from tests.support.session_pages import fragment


def test_each_turn_has_the_cost_of_its_own_steps(app):
    log = DshLog()
    for step_count in (1, 3, 2):
        log.turn("go")
        for _ in range(step_count):
            log.step(say="Done.", usage={"inputTokens": 1000, "outputTokens": 0})
        log.end()
    app.ingest(log)
    app.client.post("/settings/prices/", {"model": log.model, "input": 1000, "output": 1000})
    turn_table = fragment(app, "/s/s1/tokens/").partition("By turn")[2].partition("</table>")[0]
    assert re.findall(r"~\$([\d.]+)", turn_table) == ["1.00", "3.00", "2.00"]


def text_of(html):
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def card(page, title):
    return text_of(page.partition(title)[2].partition("</section>")[0])


@pytest.fixture
def middle(app):
    """Import a turn of three steps and two subagents. Return a range with the middle step and a subagent's first."""
    log = DshLog().turn("go")
    early = log.subagent("early", "Early").turn("look").step(say="Seen.", usage=used(70_000)).end()
    log.step(bash("ls"), usage=used(1000)).wait(60_000)
    helper = log.subagent("helper", "Helper").turn("look").step(bash("ls"), usage=used(400))
    helper.wait(600_000).step(say="Seen.", usage=used(50_000)).end()
    start = log.now
    end = log.step(bash("ls"), usage=used(2000)).wait(10_000).now
    import_priced(app, log.wait(900_000).step(say="Done.", usage=used(8000)).end(), early, helper)
    return {"from": start, "to": end}


def test_a_turn_that_a_range_cuts_has_only_the_tokens_and_cost_inside_it(app, middle):
    assert card(fragment(app, "/s/s1/tokens/", **middle), "By turn").endswith("2,000 ~$2.00")


def test_subagents_count_only_within_the_range(app, middle):
    page = fragment(app, "/s/s1/tokens/", **middle)
    assert card(page, "With subagents").startswith("2,400 · ~$2.40")
    assert re.search(r"Helper 1 400 [0 ]*~\$0.40", card(page, "By purpose and model"))
    assert "Early" not in page


def test_a_range_hides_the_sizes_of_the_whole_log(app, middle):
    assert "The log by event type" not in fragment(app, "/s/s1/tokens/", **middle)


def test_the_api_keeps_turns_and_subagents_within_the_range(app, middle):
    report = app.json("/api/sessions/s1/tokens", **{name: iso_time(ms) for name, ms in middle.items()})
    assert [(turn["input"], turn["context"]) for turn in report["turns"]] == [(2000, 2000)]
    assert report["usage_with_subagents"]["input"] == 2400


def test_a_range_without_model_calls_says_so(app, middle):
    page = fragment(app, "/s/s1/tokens/", **{"from": middle["to"], "to": middle["to"] + 1000})
    assert "Nothing in this time range" in page


def test_the_parts_that_are_shown_add_up_to_the_cost_that_is_shown(app):
    import_priced(app, DshLog().turn("go").step(say="Done.", usage=used(1004, 10_040, 0, written=502)).end())
    page = fragment(app, "/s/s1/tokens/")
    assert card(page, "Estimated cost").startswith("~$3.01")
    assert sorted(re.findall(r"\$([\d.]+)", card(page, "Why it cost that"))) == ["1.00", "1.00", "1.01"]


@pytest.mark.parametrize("view", ["", "tokens/"])
def test_the_page_says_why_it_cost_that(app, view):
    log = DshLog().turn("go").step(read("<b>big.py", "word" * 5000), usage=used(10_000))
    import_priced(app, log.step(bash("ls"), usage=used(5000, 10_000)).step(usage=used(15_000)).end())
    page = text_of(fragment(app, f"/s/s1/{view}"))
    assert "97% went on input that did not come from the cache. 1 cache miss added ~$13.50." in page
    assert "&lt;b&gt;big.py ~5k × 2 steps ~$10.00" in page


def test_a_model_without_a_price_is_explained_in_tokens(app):
    log = DshLog()
    log.model = "house-model"
    app.ingest(log.turn("go").step(read("big.py", "word" * 5000), usage=used(10_000)).step(usage=used(15_000)).end())
    page = fragment(app, "/s/s1/tokens/")
    assert "big.py ~5k × 1 step ~5k" in card(page, "What filled the context")
    assert "Largest steps" in page
    assert "$" not in page
