import json

import pytest
from django.core.management import CommandError

from tests.support.usage import save_price, usage_log


@pytest.fixture
def filled_app(app):
    app.ingest(usage_log("a"), usage_log("b", "guest\x1b[31m-model", at="2026-03-11T12:00", cwd="/blog"))
    save_price(app)
    return app


def first_columns(result, count):
    return [line.split()[:count] for line in result.out.partition("\n\n")[0].splitlines()]


@pytest.mark.parametrize("by", ["day", "model", "source", "project"])
def test_json_is_what_the_api_returns(filled_app, by):
    assert json.loads(filled_app.run("usage", "--by", by, "--json").out) == filled_app.json("/api/usage", by=by)


def test_days_come_in_order_with_a_total(filled_app):
    assert first_columns(filled_app.run("usage"), 3) == [
        ["DAY", "SESSIONS", "COST"],
        ["2026-03-09", "1", "~$2.00"],
        ["2026-03-11", "1", "unpriced"],
        ["TOTAL", "2", "~$2.00"],
    ]


def test_other_groups_come_with_the_costliest_first(filled_app):
    rows = first_columns(filled_app.run("usage", "--by", "project"), 1)
    assert rows == [["PROJECT"], ["/home/dev/shop"], ["/blog"], ["TOTAL"]]


def test_the_cost_is_given_by_kind(filled_app):
    assert "By kind: input $2.00" in filled_app.run("usage").out


def test_an_unpriced_model_is_named_without_its_escape_codes(filled_app):
    result = filled_app.run("usage", "--by", "model")
    assert "No price list has this model." in result.err
    assert "\x1b" not in result.out + result.err


def test_dates_limit_the_days(filled_app):
    assert first_columns(filled_app.run("usage", "--since", "2026-03-10"), 1) == [["DAY"], ["2026-03-11"], ["TOTAL"]]


def test_a_bad_date_is_explained(app):
    with pytest.raises(CommandError, match="not a date such as"):
        app.run("usage", "--since", "March")


def test_an_empty_store_is_explained(app):
    result = app.run("usage")
    assert (result.out, result.err) == ("", "No sessions yet. Import them with: dshviz ingest\n")


def test_an_empty_store_still_gives_json(app):
    assert json.loads(app.run("usage", "--json").out)["items"] == []


def test_a_filter_that_matches_nothing_is_explained(filled_app):
    assert filled_app.run("usage", "--model", "other").err == "No usage matches.\n"
