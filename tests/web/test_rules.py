"""The rules on the Settings page."""

import pytest

from sessions_app.analysis.audit.builtin_rules import BUILT_IN
from sessions_app.demo.builder import bash
from sessions_app.models import UserRule
from tests.support.audits import audit_nodes, one_turn_log


def save_rule(app, status=302, **fields):
    response = app.client.post("/settings/rules", fields)
    assert response.status_code == status
    return response.content.decode()


@pytest.fixture
def imported(app):
    """A session that is imported before any rule changes, so the tests show that no new import is needed."""
    app.ingest(one_turn_log(bash("deploy prod"), bash("deploy <i>"), bash("rm -rf src")))
    return app


def risk_texts(app):
    return [node["text"] for node in audit_nodes(app, "risk")]


def test_a_new_risk_rule_applies_at_once(imported):
    save_rule(imported, sort="command", text="Deploys", pattern="^deploy prod")
    assert risk_texts(imported) == ["Deploys", "Deletes a folder or many files"]


def test_a_new_summary_rule_applies_at_once(imported):
    save_rule(imported, sort="summary", text="Shipped to {1}", pattern=r"^deploy (\S+)")
    assert "Shipped to prod" in imported.page("/s/s1/story/")


def test_a_new_folding_rule_applies_at_once(imported):
    save_rule(imported, sort="fold", text="{count} deployments", pattern="^deploy", threshold=2)
    assert "2 deployments" in imported.page("/s/s1/story/")


def test_a_built_in_rule_can_be_disabled_and_enabled(imported):
    save_rule(imported, rule="delete-tree", action="disable")
    assert risk_texts(imported) == []
    save_rule(imported, rule="delete-tree", action="enable")
    assert risk_texts(imported) == ["Deletes a folder or many files"]


def test_a_built_in_rule_can_be_overridden_and_reset(imported):
    save_rule(imported, rule="delete-tree", text="Gone", pattern="^rm")
    assert risk_texts(imported) == ["Gone"] and "Overridden" in imported.page("/settings/")
    save_rule(imported, rule="delete-tree", action="remove")
    assert risk_texts(imported) == ["Deletes a folder or many files"]


@pytest.mark.parametrize(
    ("pattern", "error"),
    [("(", "not a usable pattern"), ("", "required"), ("(a|aa)+$", "too slow"), ("(a{9999}){9999}", "too large")],
)
def test_a_bad_pattern_is_refused_beside_its_field(app, pattern, error):
    page = save_rule(app, 400, sort="command", text="Mine", pattern=pattern)
    assert error in page.partition('id="about_pattern">')[2].partition("</p>")[0]
    assert not UserRule.objects.exists()


def test_every_built_in_rule_can_be_saved_from_its_form(app):
    for rule in BUILT_IN:
        save_rule(app, rule=rule.key, **{name: value for name, value in vars(rule).items() if value})
    assert "Overridden" not in app.page("/settings/")


def test_a_command_that_changes_things_is_not_described_as_reading(app):
    app.ingest(one_turn_log(bash("cat a.py | head"), bash("cat > a.py <<E\nx\nE"), bash("ls | xargs rm")))
    assert [node["text"].split()[0] for node in audit_nodes(app, "action")] == ["Read", "Ran", "Ran"]


def test_a_rule_that_is_slow_on_a_log_is_skipped_and_named(app):
    app.ingest(one_turn_log(*[bash("say " + "z" * 90 + "!")] * 20))
    save_rule(app, sort="command", text="Sleepy", pattern="(z|zz)+$")
    assert "“Sleepy” was too slow" in app.page("/s/s1/audit/")


def test_a_built_in_rule_that_is_enabled_again_leaves_no_copy(app):
    for action, copies in (("disable", 1), ("enable", 0)):
        app.client.post("/settings/rules", {"rule": "fold-reads", "action": action})
        assert UserRule.objects.count() == copies
