"""Why a session cost what it did, as the API gives it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.analysis.cost.context import ToolOutput, context_parts
from sessions_app.analysis.cost.model_calls import ModelCall, link_replies
from sessions_app.analysis.cost.rates import PricePeriod, SummedCalls, price_of
from sessions_app.demo.builder import DshLog, bash, read, write
from sessions_app.serializers.common import iso_time
from tests.support.costs import import_pi, import_priced, pi_call, used

FILE_OF_5000_TOKENS = "word" * 5000


def cost(app, **params):
    return app.json("/api/sessions/s1/cost", **params)


def parts(app, origin, **params):
    listed = cost(app, **params)["context_parts"]
    return [(part["subject"], part["tokens"], part["steps"]) for part in listed if part["origin"] == origin]


def large_read():
    """Return a log that starts with 10,000 tokens, reads a file of 5,000, and carries both for one step."""
    log = DshLog().turn("go").step(read("big.py", FILE_OF_5000_TOKENS), usage=used(10_000))
    return log.step(bash("true"), usage=used(5000, 10_000))


def test_the_cost_is_split_by_kind(app):
    import_priced(app, DshLog().turn("go").step(say="Done.", usage=used(1000, 20_000, 800, written=1500)).end())
    assert cost(app)["cost_by_kind"] == {"input": 1, "cache_read": 2, "cache_write": 3, "output": 4, "unsplit": 0}
    assert cost(app)["cost_usd"] == app.session()["cost_usd"] == 10


def test_a_recorded_cost_is_split_like_the_list_price(app):
    import_pi(app, pi_call(recorded=0.9, input=800_000, output=200_000))
    by_kind = cost(app)["cost_by_kind"]
    assert (by_kind["input"], by_kind["output"]) == (0.3, 0.6)


def test_a_recorded_cost_without_rates_is_not_split(app):
    import_pi(app, pi_call("house-model", recorded=0.4))
    assert cost(app)["cost_by_kind"]["unsplit"] == 0.4
    assert [part["cost_usd"] for part in cost(app)["context_parts"]] == [None]


def test_an_output_costs_its_first_sending_and_each_later_cache_read(app):
    import_priced(app, large_read().step(bash("true"), usage=used(0, 15_000)).step(usage=used(0, 15_000)).end())
    [part] = [part for part in cost(app)["context_parts"] if part["origin"] == "tool"]
    assert (part["subject"], part["tokens"], part["steps"], part["carried_tokens"]) == ("big.py", 5000, 3, 15_000)
    assert part["cost_usd"] == 5 + 0.5 + 0.5


def test_a_compaction_ends_the_carrying(app):
    import_priced(app, large_read().compact("Read big.py.").step(say="Done.", usage=used(12_000)).end())
    assert parts(app, "tool") == [("big.py", 5000, 1)]
    assert parts(app, "restart") == [(None, 12_000, 1)]


def test_a_compaction_that_the_log_does_not_mark_ends_it_too(app):
    import_priced(app, large_read().step(say="Done.", usage=used(3000)).end())
    assert parts(app, "tool") == [("big.py", 5000, 1)]


def test_an_output_that_the_model_saw_only_in_part_counts_as_that_part(app):
    log = DshLog().turn("go").step(bash("make", "line\n" * 100_000), usage=used(10_000))
    import_priced(app, log.step(say="Done.", usage=used(2000, 10_000)).end())
    assert parts(app, "tool") == [("make", 2000, 1)]


def test_chinese_output_takes_more_tokens_for_its_length(app):
    log = DshLog().turn("go").step(read("说明.md", "库存" * 1500), usage=used(10_000))
    import_priced(app, log.step(say="Done.", usage=used(2400, 10_000)).end())
    assert parts(app, "tool") == [("说明.md", 2400, 1)]


def test_parallel_outputs_share_the_growth_by_their_lengths(app):
    log = DshLog().turn("go").step(read("a.py", "x" * 9000), read("b.py", "x" * 3000), usage=used(10_000))
    import_priced(app, log.step(say="Done.", usage=used(4000, 10_000)).end())
    assert parts(app, "tool") == [("a.py", 3000, 1), ("b.py", 1000, 1)]


def test_a_file_that_the_model_wrote_is_not_blamed_on_the_tools_answer(app):
    log = DshLog().turn("go").step(write("plan.md", FILE_OF_5000_TOKENS), usage=used(10_000, output=5000))
    import_priced(app, log.step(say="Done.", usage=used(5000, 10_000)).end())
    assert (parts(app, "model"), parts(app, "tool")) == ([("plan.md", 5000, 1)], [])


def test_text_that_is_in_one_prompt_only_is_not_carried(app):
    log = large_read().step(bash("true"), usage=used(30_000, 15_000))
    import_priced(app, log.step(bash("true"), usage=used(0, 15_000)).step(usage=used(0, 15_000)).end())
    assert parts(app, "message") == [(None, 30_000, 1)]
    assert parts(app, "tool") == [("big.py", 5000, 4)]


def test_a_range_counts_only_its_own_steps_but_names_earlier_outputs(app):
    log = large_read()
    start = log.wait(1000).now
    import_priced(app, log.step(say="Done.", usage=used(0, 15_000)).end())
    assert parts(app, "tool", **{"from": iso_time(start)}) == [("big.py", 5000, 1)]
    assert cost(app, **{"from": iso_time(start)})["cost_usd"] == 1.5


def test_a_cache_miss_has_its_price_and_the_pause_before_it(app):
    import_priced(app, large_read().end().wait(3_600_000).turn("more").step(usage=used(0, written=15_000)).end())
    [miss] = cost(app)["cache_misses"]
    assert (miss["step"], miss["tokens"], miss["extra_usd"]) == ("T2 S1", 15_000, 30 - 1.5)
    assert miss["pause_ms"] == pytest.approx(3_600_000, abs=10_000)


def test_a_change_of_model_explains_a_miss(app):
    log = large_read().end()
    log.model = "house-model"
    import_priced(app, log.turn("more").step(bash("true"), usage=used(15_000)).step(usage=used(0, 15_000)).end())
    assert [(miss["model_changed"], miss["extra_usd"]) for miss in cost(app)["cache_misses"]] == [(True, None)]


def test_new_text_and_a_compaction_are_no_cache_misses(app):
    import_priced(app, large_read().compact("Read big.py.").step(say="Done.", usage=used(12_000)).end())
    assert cost(app)["cache_misses"] == []


def test_a_model_without_a_cache_has_no_misses(app):
    import_priced(app, DshLog().turn("go").step(bash("ls"), usage=used(10_000)).step(usage=used(11_000)).end())
    assert cost(app)["cache_misses"] == []


def test_a_session_without_tokens_has_empty_lists(app):
    app.ingest(DshLog().turn("go"))
    report = cost(app)
    assert (report["cost_by_kind"], report["context_parts"], report["costliest_steps"]) == (None, [], [])


def test_an_unknown_session_is_not_found(app):
    assert "error" in app.json("/api/sessions/nobody/cost", 404)


COUNT = st.integers(0, 30_000)
STEP = st.tuples(COUNT, COUNT, COUNT, COUNT, COUNT, st.booleans(), st.booleans())


@given(st.lists(STEP, max_size=30))
def test_the_parts_add_up_to_the_prompts_whatever_the_counts(steps):
    rates = [PricePeriod([(0, [3, 0.3, 4, 6, 15])])]
    calls, outputs, compactions = [], [], []
    for index, (fresh, cached, written, output, characters, in_range, is_compacted) in enumerate(steps):
        event = 10 * index
        tokens = SummedCalls("m", "", "", 1, 1, fresh, cached, written, output, None, None)
        calls.append(ModelCall(event, event + 1, 1, index, "reply", tokens, 0, price_of(tokens, rates), in_range))
        outputs.append(ToolOutput(event + 3, event + 2, characters))
        compactions += [event + 4] * (is_compacted and index % 3 == 0)
    found = context_parts(list(link_replies(calls, compactions)), outputs)
    counted = [call for call in calls if call.in_range]
    assert sum(part.carried_tokens for part in found) == pytest.approx(sum(call.used.prompt_tokens for call in counted))
    prompt_usd = sum(call.charge.usd - call.charge.output for call in counted)
    assert sum(part.usd for part in found) == pytest.approx(prompt_usd)
