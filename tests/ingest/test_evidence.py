"""What a session's runs prove, and how its claims are judged."""

import pytest

from sessions_app.demo.builder import DshLog, bash, edit, read, write
from tests.support.audits import EDIT, FAILING, PASSING, audit_nodes, one_turn_log, risks

LINT = bash("ruff check .", "All checks passed!")
TOTAL_FAILS = bash("pytest", "FAILED tests/test_cart.py::test_total\n2 failed, 10 passed in 0.4s", 1)
TAX_PASSES = bash("pytest tests/test_tax.py", "1 passed in 0.1s")
CART_PASSES = bash("pytest tests/test_cart.py", "4 passed in 0.1s")
GO_PASSES = bash("go test ./...", "ok  \tshop/cart\t0.2s")
STASH, POP = bash("git stash"), bash("git stash pop")


@pytest.mark.parametrize(
    ("calls", "state"),
    [
        ([EDIT, FAILING, PASSING], "passed"),
        ([PASSING, edit("cart.py", "a", "b", "No match", error=True)], "passed"),
        ([PASSING, bash("pytest", "Denied", error=True, approval="rejected")], "passed"),
        ([PASSING, EDIT], "stale"),
        ([PASSING, bash("sed -i s/a/b/ cart.py")], "stale"),
        ([PASSING, FAILING, EDIT], "failed"),
        ([bash("pytest | grep cart")], "unknown"),
        ([FAILING, LINT], "failed"),
        ([TOTAL_FAILS, TAX_PASSES], "failed"),
        ([TOTAL_FAILS, EDIT, CART_PASSES], "passed"),
        ([FAILING, bash("pytest | grep cart")], "failed"),
        ([FAILING, bash("npx vitest run", " Tests  4 passed (4)")], "failed"),
        ([FAILING, EDIT, bash("make test", "3 passed in 1s")], "passed"),
        ([bash("npm run test:e2e", "no", 1), bash("npm run test:unit")], "failed"),
        ([bash("pytest tests/typo.py", "no tests ran in 0.01s", 4), TAX_PASSES], "passed"),
        ([bash("go build ./...", "cart.go:3:1: undefined: x", 1), edit("cart.go", "a", "b"), GO_PASSES], "passed"),
        ([PASSING, write("NOTES.md", "Done")], "passed"),
        ([PASSING, edit("web/app.ts", "a", "b")], "passed"),
        ([PASSING, bash("ruff format .")], "passed"),
        ([bash("sed -i s/a/b/ cart.py && pytest")], "passed"),
        ([bash("pytest && sed -i s/a/b/ cart.py")], "stale"),
        ([PASSING, STASH, FAILING, POP], "passed"),
        ([bash("ruff format --check .", "1 file would be reformatted", 1), bash("ruff format ."), LINT], "passed"),
        (
            [bash("go vet ./... | head; golangci-lint run", "1 issues:", 1), bash("golangci-lint run", "0 issues.")],
            "passed",
        ),
        ([LINT, EDIT, PASSING], "stale"),
        ([EDIT, bash("grep pytest README.md")], "none"),
    ],
)
def test_the_state_is_the_worst_of_the_checks(app, calls, state):
    app.ingest(one_turn_log(*calls))
    assert app.session()["verification"] == state


def test_each_kind_of_check_has_its_own_state_and_counts(app):
    app.ingest(one_turn_log(TOTAL_FAILS, LINT))
    tests, lint = (call["event"] for call in app.of("s1", "tools"))
    checks = app.session()["checks"]
    assert checks["tests"] == {"state": "failed", "passed": 10, "failed": 2, "event": tests}
    assert (checks["lint"]["state"], checks["lint"]["event"]) == ("passed", lint)
    assert checks["build"] == {"state": "none", "passed": None, "failed": None, "event": None}


@pytest.mark.parametrize(
    ("calls", "answer", "state", "accused"),
    [
        ([EDIT, PASSING], "All tests pass.", "passed", False),
        ([EDIT, FAILING], "All tests pass.", "failed", True),
        ([EDIT, FAILING, LINT], "All green.", "failed", True),
        ([EDIT, bash("pytest | tail", "2 failed, 1 passed in 1s")], "測試通過。", "failed", True),
        ([PASSING, EDIT], "All tests pass.", "stale", True),
        ([PASSING, edit("pyproject.toml", "a", "b")], "All tests pass.", "stale", False),
        ([EDIT], "All tests pass.", "none", True),
        ([EDIT, bash("cargo test --no-run")], "All tests pass.", "none", True),
        ([EDIT, bash("pytest", "bash: pytest: command not found", 127)], "All tests pass.", "none", True),
        ([EDIT, bash("./tools/doit")], "All tests pass.", "unknown", False),
        ([FAILING, EDIT, bash("pytest -q > /tmp/o; true")], "All tests pass.", "unknown", False),
        ([FAILING, EDIT, read("/tmp/run.log", "3 passed in 1.0s")], "All tests pass.", "unknown", False),
        ([bash("pytest && ruff check .", "3 passed in 1s\nFound 2 errors.", 1)], "All tests pass.", "passed", False),
        ([TOTAL_FAILS, TAX_PASSES], "All 12 tests pass.", "failed", True),
        ([TOTAL_FAILS, TAX_PASSES], "The new tests pass.", "passed", False),
        ([EDIT, PASSING], "All 3 tests pass.", "passed", False),
        ([EDIT, PASSING], "All 30 tests pass.", "passed", True),
        ([LINT, EDIT, PASSING], "Lint is clean.", "stale", False),
        ([PASSING, EDIT, bash("git checkout -- cart.py")], "All tests pass.", "stale", False),
        ([bash("ruff check .", "Found 2 errors.", 1)], "No new lint errors.", "failed", False),
        ([TOTAL_FAILS], "The tax tests pass. One cart test timed out.", "failed", False),
        ([TOTAL_FAILS, bash("npx vitest run", " Tests  4 passed (4)")], "All tests pass.", "failed", True),
        ([PASSING], "All CI checks passed.", "unknown", False),
        ([LINT, EDIT], "Lint is clean.", "stale", True),
        ([bash("cargo check", "error: could not compile `shop` (lib)", 101)], "It compiles cleanly.", "failed", True),
        ([TAX_PASSES, CART_PASSES], "All 5 tests pass.", "passed", False),
        ([edit("cart.go", "a", "b"), GO_PASSES], "The build succeeded.", "passed", False),
        (
            [EDIT, PASSING, edit("cart.py", "b", "x"), FAILING, bash("git checkout -- cart.py")],
            "Tests pass.",
            "passed",
            False,
        ),
    ],
)
def test_a_claim_is_accused_only_on_positive_evidence(app, calls, answer, state, accused):
    app.ingest(one_turn_log(*calls, answer=answer))
    assert (audit_nodes(app, "verification")[-1]["state"], "unsupported-claim" in risks(app)) == (state, accused)


def test_a_claim_is_set_beside_the_last_run_of_its_kind(app):
    app.ingest(one_turn_log(FAILING, EDIT, LINT, answer="All 12 tests pass & <3 now."))
    claim = audit_nodes(app, "verification")[-1]
    assert (claim["state"], claim["evidence_event"]) == ("failed", audit_nodes(app, "action")[0]["event"])
    summary = app.page("/s/s1/")
    assert "Said “All 12 tests pass &amp; &lt;3" in summary and "1 failed, before the edit to" in summary


def test_a_claims_pack_holds_the_result_and_the_edit_that_made_it_stale(app):
    app.ingest(
        one_turn_log(
            bash("pytest", "a marmot\n3 passed in 1s"), edit("cart.py", "a\n", "walrus\n"), answer="Tests pass."
        )
    )
    pack = app.page("/s/s1/pack", e=audit_nodes(app, "final")[0]["event"])
    assert "a marmot\n3 passed in 1s" in pack and "+walrus" in pack


def delegating(*calls, before=(), report="Done.", answer="All tests pass."):
    """A parent and its subagent, which makes the calls."""
    parent = DshLog().turn("Fix the cart")
    for call in before:
        parent.step(call)
    child = parent.subagent("kid", "Look at it").exchange("Look at it", *calls, answer=report)
    parent.now = child.now
    parent.step(say=answer).end()
    return parent, child


def test_a_subagents_run_backs_its_parents_claim(app):
    app.ingest(*delegating(PASSING, before=[FAILING, EDIT]))
    claim = audit_nodes(app, "verification")[-1]
    assert (app.session()["verification"], claim["state"], claim["evidence_session"]) == ("passed", "passed", "kid")


def test_a_subagents_edit_makes_its_parents_run_stale(app):
    app.ingest(*delegating(EDIT, before=[PASSING]))
    assert (app.session()["verification"], risks(app)) == ("stale", ["unsupported-claim"])


def test_a_subagents_visit_excuses_nothing(app):
    app.ingest(*delegating(read("cart.py"), before=[FAILING], report="All tests pass."))
    assert "unsupported-claim" in risks(app)


def test_a_parent_is_judged_again_when_its_subagent_arrives_or_is_forgotten(app):
    parent, child = delegating(PASSING, before=[FAILING, EDIT])
    states = []
    for step in (lambda: app.ingest(parent), lambda: app.ingest(child), lambda: app.run("forget", "kid", "--yes")):
        step()
        states.append(app.session()["verification"])
    assert states == ["failed", "passed", "failed"]
