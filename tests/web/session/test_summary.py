"""The Summary's row for each prompt, and its lists that are cut."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from sessions_app.demo.builder import Call, DshLog, bash, edit, read, write
from sessions_app.models import Claim, Turn
from sessions_app.web.session.summary import _claims_without_objection
from tests.support.audits import EDIT, FAILING, PASSING, one_turn_log
from tests.support.session_pages import fragment


def words(html):
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def summary(app, **params):
    return fragment(app, "/s/s1/", **params)


def rows(app, **params):
    """Return the visible words of each prompt's row."""
    return [words(row) for row in re.findall("<article.*?</article>", summary(app, **params), re.DOTALL)]


def many_prompts(count, key="s1"):
    log = DshLog(key)
    for number in range(1, count + 1):
        log.exchange(f"Task {number}.", answer=f"Finished {number}.")
    return log


def test_each_prompt_is_paired_with_its_own_answer(app):
    app.ingest(many_prompts(2))
    first, second = rows(app)
    assert first.startswith("1 Task 1. Finished 1.")
    assert second.startswith("2 Task 2. Finished 2.")


def test_a_row_has_the_files_and_test_counts_of_its_own_prompt(app):
    app.ingest(DshLog().exchange("Look", FAILING).exchange("Mend", EDIT, EDIT, PASSING))
    first, second = rows(app)
    assert first.endswith("Tests: 1 failed")
    assert second.endswith("Tests: 3 passed cart.py +4 −2")


def test_a_row_says_that_code_was_edited_after_its_tests(app):
    app.ingest(DshLog().exchange("Mend", PASSING, EDIT).exchange("Thanks"))
    assert "Tests: 3 passed, then edited" in rows(app)[0]


def test_an_edit_that_failed_is_not_among_a_rows_files(app):
    app.ingest(DshLog().exchange("Mend", edit("tax.py", "a", "b", "Not found", error=True), EDIT).exchange("Thanks"))
    assert "tax.py" not in rows(app)[0]


def test_a_turn_without_a_prompt_counts_for_the_prompt_before_it(app):
    log = DshLog().exchange("Start the build", answer="It is running.")
    app.ingest(log.turn().step(EDIT).step(say="It has finished.").end().exchange("Thanks"))
    first, second = rows(app)
    assert first.startswith("1 Start the build It has finished.")
    assert first.endswith("cart.py +2 −1 2 turns")
    assert second.startswith("3 Thanks")


def test_what_was_typed_during_a_turn_is_in_its_row(app):
    log = DshLog().turn("Rename it").step(EDIT).message("Keep the old name too").step(say="Both work.").end()
    app.ingest(log.exchange("Thanks"))
    assert rows(app)[0].startswith("1 Rename it Then: Keep the old name too Both work.")


def test_a_subagents_work_counts_for_the_prompt_that_started_it(app):
    log = DshLog().turn("Delegate")
    log.step(Call("subagent", {"description": "Mend", "prompt": "Mend the cart"}, "Mended.", 60_000))
    child = log.wait(-55_000).subagent("child", "Mend").exchange("Mend the cart", EDIT, PASSING)
    app.ingest(log.wait(55_000).step(say="Done.").end().exchange("Thanks"), child)
    first, second = rows(app)
    assert first.endswith("Tests: 3 passed cart.py +2 −1 1 subagent")
    assert "cart.py" not in second


def test_the_start_of_an_answer_has_no_markup(app):
    answer = "## Result\n\n- **Two** `fixes`\n- A [link](https://example.com)\n\n<b>Bold</b>"
    app.ingest(DshLog().exchange("Go", answer=answer).exchange("Thanks"))
    assert "Result Two fixes · A link · &lt;b&gt;Bold&lt;/b&gt;" in rows(app)[0]


def test_a_row_leads_to_the_files_that_it_leaves_out(app):
    writes = (write(f"part{number}.py", "x\n") for number in range(7))
    app.ingest(DshLog().exchange("Split it", *writes).wait(1000).exchange("More", write("later.py", "x\n")))
    link = re.search(r'<a href="([^"]*)">3 more files', summary(app))
    files = app.client.get(link[1].replace("&amp;", "&"), headers={"HX-Request": "true"}).text
    assert "part6.py" in files
    assert "later.py" not in files


def test_one_prompt_is_shown_in_full(app):
    app.ingest(DshLog().exchange("word " * 500 + "last request", answer="word " * 500 + "last answer"))
    assert "last request Final answer" in words(summary(app))
    assert "last answer" in summary(app)


def test_problems_come_before_the_prompts(app):
    app.ingest(one_turn_log(FAILING))
    assert summary(app).index("did not pass again") < summary(app).index("Fix the cart")


def test_a_long_session_opens_with_its_first_and_latest_prompts(app):
    app.ingest(many_prompts(100))
    assert [int(row.split()[0]) for row in rows(app)] == [*range(1, 6), *range(76, 101)]
    assert "70 more prompts" in summary(app)


def test_the_links_of_a_long_session_lead_to_every_prompt(app):
    app.ingest(many_prompts(130))
    seen, pages, visited = set(), {"0"}, set()
    while pages - visited:
        skip = (pages - visited).pop()
        visited.add(skip)
        seen.update(int(row.split()[0]) for row in rows(app, skip=skip))
        pages.update(re.findall(r"skip=(\d+)", summary(app, skip=skip)))
    assert seen == set(range(1, 131))


def test_more_prompts_take_no_more_queries(app):
    app.ingest(many_prompts(40), many_prompts(160, "s2"))
    counts = []
    for key in ("s1", "s2"):
        with CaptureQueriesContext(connection) as queries:
            fragment(app, f"/s/{key}/")
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_a_time_range_keeps_only_the_work_inside_it(app):
    log = DshLog().exchange("Early").turn("Middle").step(write("before.py", "x\n"))
    start = log.wait(100).now
    log.step(EDIT).step(say="Done.").end().exchange("Late")
    app.ingest(log)
    first, second = rows(app, **{"from": start})
    assert (first.split()[1], second.split()[1]) == ("Middle", "Late")
    assert first.endswith("cart.py +2 −1")
    assert "before.py" not in first


def test_every_kind_of_failed_call_is_listed(app):
    failures = [read(f"{number}.py", f"Fault {number}", error=True) for number in range(9)]
    app.ingest(one_turn_log(*failures, read("fine.py")))
    assert set(re.findall(r"Fault (\d)", summary(app))) == set("012345678")


def test_a_cut_list_of_failed_calls_says_how_many_more_there_are(app):
    failures = [read(f"{number}.py", f"Fault {number}", error=True) for number in range(35)]
    app.ingest(one_turn_log(*failures, read("fine.py")))
    assert re.search(r'href="/s/s1/flow/">5 more<', summary(app))


def test_a_declined_command_is_named_in_the_folded_line_and_is_no_problem(app):
    app.ingest(one_turn_log(bash("rm -rf /srv/data", approval="rejected")))
    counts = app.session()["counts"]
    assert (counts["problems"], counts["risks"]) == (0, 1)
    assert "Along the way: 1 rejected call rm -rf /srv/data" in words(summary(app))


def test_an_unsupported_sentence_is_not_also_backed_in_another_case():
    claims = [Claim(text="All tests pass.", objection="stale"), Claim(text="all tests pass.", objection="")]
    assert _claims_without_objection(claims) == []


def test_a_repeated_failure_that_later_succeeded_is_no_problem(app):
    refused = bash("python seed.py", "Connection refused", 1)
    app.ingest(one_turn_log(refused, refused, refused, bash("python seed.py", "Seeded.")))
    counts = app.session()["counts"]
    assert (counts["problems"], counts["risks"]) == (0, 1)
    assert "Along the way: 3 failed calls" in summary(app)


def test_a_repeated_failure_that_never_succeeded_is_a_problem(app):
    refused = bash("python seed.py", "Connection refused", 1)
    app.ingest(one_turn_log(refused, refused, refused))
    assert "failed again and again" in summary(app)


def test_a_problem_names_its_turn(app):
    app.ingest(DshLog().exchange("Hello").exchange("Tidy", bash("rm -rf /srv/data")).exchange("Thanks"))
    assert "rm -rf /srv/data Turn 2" in words(summary(app))


def test_a_backed_claim_names_its_run_and_turn_when_later_work_has_failed(app):
    app.ingest(DshLog().exchange("Check", PASSING, answer="All tests pass.").exchange("Change", EDIT, FAILING))
    assert "Said “All tests pass.” · pytest -q · 3 passed Turn 1" in words(summary(app))


def test_one_test_after_the_suite_does_not_hide_the_suites_count(app):
    app.ingest(DshLog().exchange("Check", PASSING, bash("pytest t.py::a", "1 passed in 1s")).exchange("Thanks"))
    assert "Tests: 3 passed" in rows(app)[0]


def test_a_row_says_that_code_was_changed_without_a_check(app):
    app.ingest(DshLog().exchange("Mend", EDIT).exchange("Note it", write("NOTES.md", "Mended.\n")))
    assert ["No check seen" in row for row in rows(app)] == [True, False]


def test_the_files_say_that_the_shell_wrote_some_too(app):
    app.ingest(one_turn_log(bash("sed -i s/a/b/ cart.py")))
    assert "1 shell command wrote files too" in summary(app)


def test_a_cut_list_of_failing_tests_says_how_many_more_there_are(app):
    output = "".join(f"FAILED t.py::case{number}\n" for number in range(5)) + "5 failed in 1s"
    app.ingest(one_turn_log(bash("pytest -q", output, 1)))
    assert "t.py::case2 · 2 more" in words(summary(app))


def test_a_failed_prompt_gives_an_error_that_was_logged_before_its_turn_ended(app):
    app.ingest(DshLog().exchange("Hello").turn("Go").begin_step().end("error", error={"message": "Out of credit"}))
    Turn.objects.update(error="")  # as a reader leaves it when the error has a line of its own
    assert rows(app)[1].startswith("2 Go Out of credit")


@pytest.mark.parametrize(("between", "named"), [([], "pytest -q"), ([edit("cart.py", "a", "b")], "pytest t.py")])
def test_the_evidence_is_the_widest_run_that_passed_after_the_last_edit(app, between, named):
    suite, one_file = bash("pytest -q", "90 passed in 1s"), bash("pytest t.py", "2 passed in 1s")
    app.ingest(DshLog().exchange("Test", suite, *between, one_file))
    assert re.search(r'class="check">.*?<code>(.*?)</code>', fragment(app, "/s/s1/"), re.DOTALL)[1] == named
    assert app.session()["checks"]["tests"]["passed"] == (2 if between else 90)
