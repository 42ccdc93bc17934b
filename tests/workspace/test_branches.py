import shutil

from dshviz.workspace.models import CodexRun, Discussion, DocumentVersion, Node
from tests.workspace.driver import PLAN


def test_a_first_question_sends_the_document_and_the_selection(workspace):
    node = workspace.ask("Why two? mock:reply Couriers.")
    assert (node.run.state, node.run.answer) == ("completed", "Couriers.")
    assert PLAN in workspace.sent
    assert workspace.sent.count("Orders ship in two days.") == 2


def test_a_child_continues_its_parents_thread_without_the_document(workspace):
    root = workspace.ask("mock:reply Couriers.")
    child = workspace.ask("And abroad?", root)
    assert child.run.thread_id == root.run.thread_id
    assert workspace.model.requests[-1].prompt == "And abroad?"


def test_a_branch_sees_its_ancestors_and_never_a_sibling(workspace):
    root = workspace.ask("mock:reply root-answer")
    first = workspace.ask("first-question mock:reply first-answer", root)
    second = workspace.ask("second-question mock:reply second-answer", root)
    assert "root-answer" in workspace.sent
    assert "first-question" not in workspace.sent
    assert "first-answer" not in workspace.sent
    workspace.ask("mock:reply", first)
    assert "first-answer" in workspace.sent
    assert "second-question" not in workspace.sent
    assert not second.run.is_rebuilt


def test_a_small_edit_is_sent_as_a_diff(workspace):
    root = workspace.ask("mock:reply")
    workspace.change_file("a week", "three days")
    workspace.ask("mock:reply", root)
    prompt = workspace.model.requests[-1].prompt
    assert "-Refunds take a week.\n+Refunds take three days." in prompt
    assert "# Checkout" not in prompt


def test_a_large_edit_sends_the_whole_document_again(workspace):
    root = workspace.ask("mock:reply")
    workspace.change_file("a week", "a long time " * 1100)
    workspace.ask("mock:reply", root)
    assert workspace.text in workspace.model.requests[-1].prompt


def test_a_branch_is_rebuilt_from_text_when_codex_has_lost_its_log(workspace):
    root = workspace.ask("root-question mock:reply root-answer")
    workspace.ask("mock:reply sibling-answer", root)
    shutil.rmtree(workspace.app.home / ".codex" / "sessions")
    rebuilt = workspace.ask("mock:reply", root)
    assert rebuilt.run.state == "completed"
    assert all(text in workspace.sent for text in (PLAN, "root-question", "root-answer"))
    assert "sibling-answer" not in workspace.sent
    assert "rebuilt from the saved questions" in workspace.page_of(rebuilt)


def test_a_deleted_question_is_not_seen_by_the_next_one(workspace):
    root = workspace.ask("mock:reply")
    child = workspace.ask("mock:reply deleted-answer", root)
    workspace.ask("mock:reply", child)
    workspace.post("delete-node", child.pk)
    assert list(Node.objects.all()) == [root]
    workspace.ask("mock:reply", root)
    assert "deleted-answer" not in workspace.sent


def test_deleting_the_last_question_leaves_nothing_of_the_discussion(workspace):
    workspace.post("delete-node", workspace.ask("mock:reply").pk)
    assert [model.objects.count() for model in (Discussion, CodexRun, DocumentVersion)] == [0, 0, 0]
    assert not workspace.document.anchors.exists()


def test_an_edited_question_is_a_sibling_that_does_not_see_the_old_one(workspace):
    root = workspace.ask("mock:reply")
    old = workspace.ask("old-wording mock:reply", root)
    new = workspace.finished(workspace.node_at(workspace.post("edit", old.pk, question="new-wording mock:reply")))
    assert list(root.children.all()) == [old, new]
    assert "old-wording" not in workspace.sent


def test_retrying_an_answered_question_keeps_its_answer(workspace):
    first = workspace.ask("mock:reply kept")
    second = workspace.finished(workspace.node_at(workspace.post("retry", first.pk)))
    assert [node.question for node in first.discussion.nodes.all()] == [first.question] * 2
    assert second.run_id != first.run_id


def test_the_same_selection_reuses_its_discussion(workspace):
    first = workspace.ask("mock:reply first-answer")
    assert workspace.ask("mock:reply").discussion == first.discussion
    assert "first-answer" not in workspace.sent
    assert workspace.ask("mock:reply", passage="Refunds take").discussion != first.discussion
    assert workspace.document.anchors.count() == 2


def test_a_selection_of_an_older_text_is_refused(workspace):
    place = workspace.place_of("Refunds take")
    workspace.change_file("# Checkout", "# The checkout")
    error = workspace.post("ask", workspace.document.pk, status=409, about="passage", question="Why?", **place)
    assert "Select it again" in error


def test_a_question_past_the_budget_is_refused_and_not_cut(workspace):
    error = workspace.post("ask", workspace.document.pk, status=413, about="document", question="x" * 1_000_000)
    assert "1,000,000" in error
    assert not Discussion.objects.exists()
    assert workspace.model.requests == []


def test_a_repeated_request_asks_once_and_never_revives_a_deleted_question(workspace):
    node = workspace.ask("mock:reply", key="once")
    assert workspace.ask("mock:reply", key="once") == node
    workspace.post("delete-node", node.pk)
    workspace.post("ask", workspace.document.pk, about="document", question="mock:reply", key="once")
    assert not Node.objects.exists()
    assert len(workspace.model.requests) == 1


def test_an_independent_discussion_has_only_its_material(workspace):
    origin = workspace.ask("mock:reply origin-answer")
    workspace.refer_to("Refunds take a week.")
    node = workspace.ask("mock:reply", origin, about="independent")
    assert "Refunds take a week." in workspace.sent
    assert "origin-answer" not in workspace.sent
    assert "Orders ship" not in workspace.sent
    assert node.discussion.origin == origin
    workspace.change_file("include tax", "exclude tax")
    workspace.ask("mock:reply", node)
    assert "clude tax" not in workspace.sent


def test_an_independent_discussion_can_have_the_document_too(workspace):
    workspace.ask("mock:reply", about="independent", material="with-document")
    assert PLAN in workspace.sent


def test_the_preview_shows_exactly_what_is_sent(workspace):
    root = workspace.ask("mock:reply")
    workspace.change_file("a week", "three days")
    workspace.refer_to("Prices include tax.")
    fields = {"about": "node", "node": root.pk, "question": "Is that enough", "quote": "the mock"}
    url = f"/workspace/documents/{workspace.document.pk}/context/"
    preview = workspace.app.client.post(url, fields).content.decode().replace("&#39;", "'")
    workspace.ask("Is that enough", root, quote="the mock")
    assert f"<pre>{workspace.model.requests[-1].prompt}</pre>" in preview


def test_the_export_numbers_the_tree_and_keeps_html_as_text(workspace):
    root = workspace.ask("Root mock:reply <script>alert(1)</script>")
    workspace.post("label", workspace.ask("Left", root).pk, label="risk")
    workspace.ask("Right", root)
    exported = workspace.get("export", root.discussion_id)
    assert "## 2. Left\n\nFollows 1 · Risk\n" in exported
    assert "## 3. Right\n\nFollows 1\n" in exported
    assert "```text\n<script>alert(1)</script>\n```" in exported


def test_a_very_long_branch_can_be_shown_and_deleted(workspace):
    node = root = workspace.ask("mock:reply")
    for number in range(1200):
        run = CodexRun.objects.create(folder=workspace.document.folder, state="completed")
        node = Node.objects.create(discussion=root.discussion, parent=node, question=f"Question {number}", run=run)
    assert "1201 answered" in workspace.page_of(node)
    workspace.post("delete-node", root.pk)
    assert not Node.objects.exists()
