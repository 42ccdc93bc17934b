from urllib.parse import quote

from sessions_app.models import Session


def test_a_session_gives_its_status_first_prompt_and_last_answer(library):
    session = library.session()
    assert session["status"] == "completed"
    assert (session["preview"], session["final_text"]) == ("Fix the rounding", "Written.")


def test_a_session_counts_its_turns_and_failures(library):
    counts = library.session()["counts"]
    assert (counts["turns"], counts["failed_tool_calls"]) == (2, 2)


def test_a_session_links_to_itself_and_to_its_page(library):
    session = library.session()
    assert library.json(session["links"]["detail"]) == session
    assert "Fix rounding" in library.page(session["links"]["page"])


def test_an_id_may_be_a_unique_prefix(library):
    assert library.session("br")["id"] == "broken"


def test_an_id_may_contain_a_slash(library):
    Session.objects.filter(key="fork").update(key="a/b c")
    assert library.session("a/b c")["id"] == "a/b c"
    assert len(library.items(f"/api/sessions/{quote('a/b c', safe='')}/turns")) == 1


def test_an_ambiguous_prefix_lists_its_matches(library):
    assert {match["id"] for match in library.json("/api/sessions/b", 409)["matches"]} == {"blog", "broken"}


def test_each_tool_call_says_whether_it_failed(library):
    assert [call["failed"] for call in library.of("s1", "tools", limit=2)] == [False, True, False, True, False]


def test_a_tool_call_gives_its_arguments_and_exit_code(library):
    call = library.of("s1", "tools")[1]
    assert (call["arguments"], call["exit_code"]) == ({"command": "pytest -q"}, 1)


def test_an_approval_gives_its_outcome_and_its_call(library):
    [approval] = library.of("s1", "approvals")
    assert (approval["outcome"], approval["call_event"]) == ("denied", library.of("s1", "tools")[3]["event"])
