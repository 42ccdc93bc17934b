"""The rules on the Settings page."""

import pytest

from sessions_app.analysis.audit.builtin_rules import BUILT_IN
from sessions_app.demo.builder import bash
from sessions_app.models import UserRule
from tests.support.audits import nodes, run


def save_rule(app, status=302, **fields):
    response = app.client.post("/settings/rules", fields)
    assert response.status_code == status
    return response.content.decode()


def test_rules_apply_without_a_new_import(app):
    app.ingest(run(bash("deploy prod"), bash("deploy <i>"), bash("rm -rf src")))
    save_rule(app, sort="command", text="Deploys", pattern="^deploy prod")
    save_rule(app, sort="summary", text="Shipped to {1}", pattern=r"^deploy (\S+)")
    save_rule(app, sort="fold", text="{count} deployments", pattern="^deploy", threshold=2)
    save_rule(app, rule="delete-tree", action="disable")
    assert [node["text"] for node in nodes(app, "risk")] == ["Deploys"]
    story = app.page("/s/s1/story/")
    assert "Shipped to prod" in story and "2 deployments" in story
    save_rule(app, rule="delete-tree", action="enable")
    save_rule(app, rule="delete-tree", text="Gone", pattern="^rm")
    assert nodes(app, "risk")[-1]["text"] == "Gone" and "Overridden" in app.page("/settings/")
    save_rule(app, rule="delete-tree", action="remove")
    assert nodes(app, "risk")[-1]["text"] == "Deletes a folder or many files"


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


def test_a_command_that_changes_things_is_not_told_as_a_look(app):
    app.ingest(run(bash("cat a.py | head"), bash("cat > a.py <<E\nx\nE"), bash("ls | xargs rm")))
    assert [node["text"].split()[0] for node in nodes(app, "action")] == ["Read", "Ran", "Ran"]


def test_a_rule_that_is_slow_on_a_log_is_skipped_and_named(app):
    app.ingest(run(*[bash("say " + "z" * 90 + "!")] * 20))
    save_rule(app, sort="command", text="Sleepy", pattern="(z|zz)+$")
    assert "“Sleepy” was too slow" in app.page("/s/s1/audit/")


def test_a_built_in_rule_that_is_enabled_again_leaves_no_copy(app):
    for action, copies in (("disable", 1), ("enable", 0)):
        app.client.post("/settings/rules", {"rule": "fold-reads", "action": action})
        assert UserRule.objects.count() == copies
