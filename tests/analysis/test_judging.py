"""How a claim is judged when results come from log files, polls and narrower runs."""

import pytest

from sessions_app.analysis.audit.claims import Claim
from sessions_app.analysis.audit.edits import edit_of_change, edits_of_script
from sessions_app.analysis.audit.evidence import FROM_LOG_FILE, Evidence
from sessions_app.analysis.audit.judging import judge
from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.records import Edit, Run

EDIT = Edit("code", "cart.py")
UNREADABLE = Run("tests", "pytest", "pytest")
PASSED = Run("tests", "pytest", "pytest", verdict="passed", passed=3, failed=0)
FAILED = Run("tests", "pytest", "pytest", verdict="failed", passed=2, failed=1, event_id=1)


def log(verdict, tool="pytest", passed=3, failed=0, command=FROM_LOG_FILE):
    return Run("tests", tool, command, verdict=verdict, passed=passed, failed=failed, secondhand=True, event_id=9)


def judged(*history, command=""):
    claim = Claim("The tests pass.", Check.TESTS, command=command)
    judgement = judge(claim, Evidence(history), may_have_run=False)
    return judgement.proof.state, judgement.objection


def test_a_log_file_shows_that_an_unreadable_run_passed():
    assert judged(FAILED, EDIT, UNREADABLE, log("passed")) == ("passed", None)


def test_a_log_file_shows_that_an_unreadable_run_failed():
    assert judged(UNREADABLE, log("failed", failed=1)) == ("failed", "failed")


@pytest.mark.parametrize(
    "later",
    [[EDIT, log("passed")], [log("passed", tool="jest")], [log("passed", passed=None)], [log("passed", command="")]],
    ids=["after an edit", "of another tool", "without a count", "not a file"],
)
def test_other_reports_leave_an_unreadable_run_unknown(later):
    assert judged(UNREADABLE, *later) == ("unknown", None)


def test_an_old_log_of_a_failure_does_not_undo_a_pass():
    assert judged(PASSED, log("failed", failed=1)) == ("passed", None)


def test_a_poll_that_shows_only_passes_does_not_excuse_its_failed_command():
    assert judged(FAILED, log("passed", command="pytest")) == ("failed", "failed")


@pytest.mark.parametrize(("text", "objection"), [("2 passed, 1 did not.", None), ("All 2 tests pass.", "failed")])
def test_only_a_sentence_with_both_counts_is_a_fair_report_of_a_failed_run(text, objection):
    assert judge(Claim(text, Check.TESTS, 2), Evidence([FAILED]), may_have_run=False).objection == objection


def test_a_narrower_pass_after_the_edit_spares_a_named_command_the_accusation():
    narrower = Run("tests", "pytest", "pytest test_cart.py", paths=("test_cart.py",), verdict="passed")
    assert judged(PASSED, EDIT, narrower, command="pytest") == ("stale", None)


@pytest.mark.parametrize("path", ["tmp_check.py", "web/_scratch-1.js", "cart_tmp.py"])
def test_a_throwaway_script_makes_nothing_stale(path):
    assert edit_of_change(path, "+x = 1") is None


def test_a_file_written_in_the_temporary_folder_makes_nothing_stale():
    assert list(edits_of_script("cd /tmp; echo 1 > cart.py")) == []
