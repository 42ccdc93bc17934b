import json
import subprocess
import sys

import pytest

from dshviz.workspace.models import DocumentChange, Execution, Proposal
from tests.support.app import MANAGE
from tests.workspace.driver import PLAN, RUN_TESTS

REFUNDS = "Refunds take a week."
APPLIED = PLAN.replace(REFUNDS, "Refunds take a day.")
# This applies a proposal in a process of its own, which is killed just before or after the file is replaced.
KILLED_APPLY = """
import os, pathlib
from dshviz.workspace.documents.store import text_hash
from dshviz.workspace.models import Proposal
from dshviz.workspace.outcomes.changes import apply_proposal
replace = pathlib.Path.replace
pathlib.Path.replace = lambda *paths: ({is_written} and replace(*paths), os._exit(9))
proposal = Proposal.objects.get()
apply_proposal(proposal, text_hash(proposal.new_text))
"""


def kill_while_applying(workspace, is_written):
    command = [*MANAGE, "shell", "-c", KILLED_APPLY.format(is_written=is_written)]
    assert subprocess.run(command, env=workspace.app.environment, capture_output=True).returncode == 9


def answer(replacement):
    return "mock:json " + json.dumps({"replacement": replacement, "summary": "Faster refunds"})


@pytest.fixture
def node(workspace):
    return workspace.ask("mock:reply Refunds should take a day.")


@pytest.fixture
def proposal(workspace, node):
    return workspace.propose(node, workspace.target(REFUNDS), answer("Refunds take a day."))


def review(workspace, name=""):
    """Return the middle pane of the page that reviews an outcome."""
    page = workspace.get("outcomes", workspace.document.pk, outcome=name)
    return page.partition('id="outcome"')[2].partition("</article>")[0]


def test_a_proposal_is_made_read_only_in_a_thread_of_its_own(workspace, node):
    proposal = workspace.propose(
        node, workspace.target(REFUNDS), f"mock:edit plan.md | # Checkout | # X {answer('New')}"
    )
    assert workspace.text == PLAN
    assert proposal.run.thread_id != node.run.thread_id
    assert "Refunds should take a day." in workspace.sent
    assert "+New" in review(workspace)


def test_the_target_is_marked_where_its_text_repeats(workspace, node):
    workspace.change_file("Prices include tax.", REFUNDS)
    start = workspace.text.rindex(REFUNDS)
    target = f"{workspace.place_of('Taxes')['hash']}:{start}:{start + len(REFUNDS)}"
    workspace.apply(workspace.propose(node, target, answer("Second.")))
    assert "## Taxes\n\n[[start-" in workspace.sent
    assert workspace.text == PLAN.replace("Prices include tax.", "Second.")


@pytest.mark.parametrize(
    ("place", "expected"),
    [(len(PLAN), f"{PLAN}\nAdded.\n"), (PLAN.index("\n\n## Taxes"), PLAN.replace("## Taxes", "Added.\n\n## Taxes"))],
)
def test_inserted_text_is_a_block_of_its_own(workspace, node, place, expected):
    workspace.apply(workspace.propose(node, f"{workspace.document.hash}:{place}:{place}", answer("Added.")))
    assert workspace.text == expected


@pytest.mark.parametrize("script", ["mock:reply Sure!", 'mock:json {"replacement": 3, "summary": ""}', "mock:drop"])
def test_malformed_output_never_reaches_review(workspace, node, script):
    proposal = workspace.propose(node, workspace.target(REFUNDS), script)
    assert (proposal.run.state, proposal.replacement) == ("failed", None)
    assert "Apply to the document" not in review(workspace)
    workspace.apply(proposal, status=409)


def test_applying_and_undoing_twice_write_once(workspace, proposal):
    for _ in range(2):
        workspace.apply(proposal)
    assert workspace.text == APPLIED
    change = DocumentChange.objects.get()
    workspace.post("undo", change.pk)
    assert workspace.text == PLAN
    workspace.file.write_bytes(APPLIED.encode())
    workspace.post("undo", change.pk)
    assert workspace.text == APPLIED


def test_applying_keeps_line_ends_and_the_byte_order_mark(workspace, proposal):
    workspace.file.write_bytes(PLAN.replace("\n", "\r\n").encode("utf-8-sig"))
    workspace.apply(proposal)
    assert workspace.file.read_bytes() == APPLIED.replace("\n", "\r\n").encode("utf-8-sig")


def test_a_changed_document_is_a_conflict_until_the_target_is_picked_again(workspace, proposal):
    workspace.change_file("include tax", "exclude tax")
    assert "Pick the target again" in workspace.apply(proposal, status=409)
    assert REFUNDS in workspace.text
    assert "Conflict" in review(workspace)
    workspace.post("retarget", proposal.pk, target=workspace.target(REFUNDS))
    workspace.apply(proposal)
    assert workspace.text == APPLIED.replace("include tax", "exclude tax")


def test_only_the_text_that_was_reviewed_is_applied(workspace, proposal):
    reviewed = review(workspace).partition('name="reviewed" value="')[2][:64]
    workspace.post("adjust", proposal.pk, replacement="Refunds are instant.")
    assert "Review it again" in workspace.apply(proposal, status=409, reviewed=reviewed)
    assert "Update it first" in workspace.apply(proposal, status=409, replacement="Something else")
    workspace.apply(proposal)
    assert "Refunds are instant." in workspace.text


def test_undo_after_a_later_edit_is_a_reverse_proposal_that_keeps_that_edit(workspace, proposal):
    workspace.apply(proposal)
    workspace.change_file("include tax", "exclude tax")
    change = DocumentChange.objects.get()
    assert workspace.post("undo", change.pk) == workspace.post("undo", change.pk)
    assert "a day" in workspace.text
    workspace.apply(Proposal.objects.get(reverses=change))
    assert workspace.text == PLAN.replace("include tax", "exclude tax")
    assert "Undone" in review(workspace, f"change-{change.pk}")


def test_a_reverse_proposal_over_the_same_lines_is_refused_until_it_is_edited(workspace, proposal):
    workspace.apply(proposal)
    workspace.change_file("take a day", "take a day or two")
    workspace.post("undo", DocumentChange.objects.get().pk)
    assert "changes nothing yet" in workspace.apply(Proposal.objects.latest("pk"), status=400)


@pytest.mark.parametrize(
    ("is_written", "later_edit", "text", "states"),
    [
        (False, "", PLAN, ["To review", "Not applied"]),
        (True, "", APPLIED, ["Applied", "Applied"]),
        (True, "More.\n", APPLIED, ["Conflict", "Conflict"]),
    ],
)
def test_a_kill_while_applying_leaves_one_text_and_the_record_says_which(
    workspace, proposal, is_written, later_edit, text, states
):
    kill_while_applying(workspace, is_written)
    assert workspace.text == text
    workspace.file.write_bytes((text + later_edit).encode())
    assert DocumentChange.objects.get().state == "applying"
    for name, state in zip(("proposal-1", "change-1"), states, strict=True):
        assert f">{state}</span>" in review(workspace, name)


def test_outcomes_outlive_their_discussion_and_the_file_outlives_them(workspace, node, proposal):
    workspace.apply(proposal)
    workspace.post("delete-discussion", node.discussion_id)
    assert "Refunds should take a day." in review(workspace, f"proposal-{proposal.pk}")
    workspace.post("delete-outcome", "proposal", proposal.pk)
    workspace.post("delete-outcome", "change", DocumentChange.objects.get().pk)
    assert "No outcomes yet" in workspace.get("outcomes", workspace.document.pk)
    assert workspace.text == APPLIED


def execute(workspace, node, script):
    workspace.post("execute", node.pk, goal="Speed up refunds", limits="Keep the API", acceptance=script)
    workspace.wait()
    return Execution.objects.latest("pk")


def test_a_finished_execution_is_not_verified_by_its_own_words(workspace, node):
    execute(workspace, node, "mock:reply All tests pass.")
    assert all(text in workspace.sent for text in ("Speed up refunds", "Keep the API", "Refunds should take a day."))
    assert "Finished, but not verified" in review(workspace)


@pytest.mark.skipif(sys.platform == "win32", reason="The command is for a POSIX shell.")
@pytest.mark.parametrize(("check", "verdict"), [("True", "its checks passed"), ("False", "a check is still failing")])
def test_an_execution_is_judged_by_the_tests_that_it_ran(workspace, node, check, verdict):
    execute(workspace, node, f"mock:create test_a.py | def test_a(): assert {check} {RUN_TESTS}")
    assert verdict in review(workspace)


def test_executing_again_makes_a_new_record(workspace, node):
    failed = execute(workspace, node, "mock:fail")
    workspace.post("execute-again", failed.pk)
    workspace.wait()
    assert [execution.goal for execution in Execution.objects.all()] == ["Speed up refunds"] * 2


@pytest.mark.parametrize(
    ("params", "count"),
    [({}, 3), ({"kind": "change"}, 1), ({"state": "finished"}, 1), ({"basis": "changed"}, 1), ({"document": 99}, 0)],
)
def test_the_overview_filters(workspace, node, proposal, params, count):
    workspace.apply(proposal)
    workspace.refer_to("Prices include tax.")
    execute(workspace, node, "mock:reply")
    workspace.change_file("include tax", "exclude tax")
    assert f"{count} of 3 outcomes" in workspace.get("overview", workspace.document.folder_id, **params)
