import pytest

from dshviz.workspace.models import Reference
from dshviz.workspace.web.references import unsent_references
from sessions_app.demo.builder import DshLog, bash
from tests.support.fake_secrets import KEY


def state_of(workspace):
    page = workspace.get("document", workspace.document.pk)
    return next((words for words in ("Source changed", "File replaced", "Source gone") if words in page), "current")


def test_the_text_comes_from_the_source_and_not_from_the_request(workspace):
    fields = {"kind": "document", "document": workspace.document.pk, **workspace.place_of("Refunds take a week.")}
    workspace.post("add-reference", workspace.document.pk, text="forged", **fields)
    assert list(Reference.objects.values_list("title", "text")) == [("plan.md › Refunds", "Refunds take a week.")]


def test_a_range_of_an_older_text_is_refused(workspace):
    fields = {"kind": "document", "document": workspace.document.pk, **workspace.place_of("Refunds take a week.")}
    workspace.change_file("# Checkout", "# The checkout")
    workspace.post("add-reference", workspace.document.pk, status=409, **fields)


def test_duplicates_are_dropped_before_the_count_is_checked(workspace):
    text = workspace.text
    for end in range(3, 27):
        workspace.refer_to(text[:end])
    workspace.refer_to(text[:3])
    assert "25 references" in workspace.refer_to(text[:27], status=413)
    assert Reference.objects.count() == 24


def test_the_source_answer_counts_towards_the_length(workspace):
    node = workspace.ask("mock:reply An answer of some length.")
    workspace.change_file("Prices include tax.", "x" * 159_990)
    workspace.refer_to("x" * 159_990)
    assert "160,000" in workspace.post("execute", node.pk, status=413, goal="Do it")
    assert workspace.document.unsent_references.count() == 1


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("# Checkout", "# Checkout\n\nA new first paragraph.", "current"),
        ("a week", "two weeks", "Source changed"),
        ("Refunds take a week.", "Refunds take a week. Or: Refunds take a week.", "Source changed"),
    ],
)
def test_moved_text_is_current_and_changed_or_ambiguous_text_is_not(workspace, old, new, state):
    workspace.refer_to("Refunds take a week.")
    workspace.change_file(old, new)
    assert state_of(workspace) == state


def test_another_file_at_the_same_path_is_another_source(workspace):
    workspace.change_file("# Checkout", "\n".join(f"Rule {number}" for number in range(20)))
    workspace.refer_to("Refunds take a week.")
    workspace.file.write_bytes(b"# A different plan\n\nRefunds take a week.\n")
    assert state_of(workspace) == "File replaced"


def test_a_changed_reference_is_not_sent_until_it_is_updated(workspace):
    workspace.refer_to("Refunds take a week.")
    workspace.change_file("take a week", "take a long week")
    assert "has changed" in workspace.post("ask", workspace.document.pk, status=409, question="mock:reply")
    workspace.post("update-reference", Reference.objects.get().pk)
    assert workspace.ask("mock:reply").references.get().text == "Refunds take a long week."


def test_the_comparison_of_a_section_shows_only_what_changed(workspace):
    workspace.refer_to("## Refunds\n\nRefunds take a week.\n\n")
    workspace.change_file("a week", "one week")
    [shown] = unsent_references(workspace.document)
    changed_lines = [line for line in shown.diff.splitlines() if line.startswith(("-", "+"))]
    assert changed_lines == ["-Refunds take a week.", "+Refunds take one week."]


def test_keeping_a_snapshot_silences_only_that_version(workspace):
    workspace.refer_to("Refunds take a week.")
    workspace.change_file("a week", "a month")
    workspace.post("keep-reference", Reference.objects.get().pk, source_hash=workspace.place_of("Taxes")["hash"])
    assert state_of(workspace) == "current"
    workspace.change_file("a month", "a year")
    assert state_of(workspace) == "Source changed"


def test_a_sent_snapshot_never_changes_and_outlives_its_source(workspace):
    source = workspace.ask("mock:reply Use two couriers.")
    workspace.post("add-reference", workspace.document.pk, kind="answer", node=source.pk, start=4, end=16)
    node = workspace.ask("mock:reply", passage="Prices include tax.")
    workspace.post("remove-reference", node.references.get().pk, status=400)
    workspace.post("delete-node", source.pk)
    page = workspace.page_of(node)
    assert "<pre>two couriers</pre>" in page
    assert "Source gone" in page


def test_a_refused_question_leaves_its_references_unsent(workspace):
    workspace.start("mock:hang")
    workspace.refer_to("Prices include tax.")
    workspace.post("ask", workspace.document.pk, status=409, question="Too early")
    assert workspace.document.unsent_references.count() == 1


def test_an_event_of_a_session_is_sent_with_its_secrets_masked(workspace):
    failed_run = bash(f"API_KEY={KEY} pytest", f"FAILED test_cart.py with {KEY}", 1)
    workspace.app.ingest(DshLog("s1").exchange("Run the tests", failed_run))
    event = workspace.app.of("s1", "events", type="result")[0]["event"]
    link = f"http://localhost:8765/s/s1/story/?e=n{event}"
    workspace.post("add-reference", workspace.document.pk, kind="event", link=link)
    node = workspace.ask("mock:reply")
    assert "FAILED test_cart.py" in workspace.sent
    assert "exit code 1" in workspace.sent
    assert KEY[:20] not in workspace.sent + workspace.page_of(node)


@pytest.mark.parametrize("link", ["", "http://localhost/usage/", "http://localhost/s/none/story/?e=1", "http://["])
def test_a_link_to_no_session_is_refused(workspace, link):
    assert "not a link" in workspace.post("add-reference", workspace.document.pk, status=400, kind="event", link=link)


def test_the_picker_reads_nothing_outside_the_folder(workspace):
    workspace.app.write("private.md", "# Salaries")
    page = workspace.get("reference-picker", workspace.document.pk, file="../private.md")
    assert "not inside the open folder" in page
    assert "Salaries" not in page
