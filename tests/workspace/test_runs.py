import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from dshviz.workspace.models import CodexRun, DocumentChange, Draft, Node
from dshviz.workspace.runs import runner
from tests.support.app import eventually
from tests.workspace.driver import PLAN, RUN_TESTS

EDIT = "mock:edit plan.md | Refunds take a week. | Refunds take a day."
needs_posix_shell = pytest.mark.skipif(sys.platform == "win32", reason="The commands are for a POSIX shell.")


def processes_with(argument):
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # it has ended since it was listed
            if argument in child.cmdline():
                found.append(child)
    return found


def codex_processes():
    return processes_with("app-server")


def fake_codex(app, settings, user_agent):
    """Stand in for a Codex that only says which version it is."""
    program = f'input(); print(\'{{"id": 1, "result": {{"userAgent": "{user_agent}"}}}}\', flush=True); input()'
    settings.CODEX_COMMAND = f'"{sys.executable}" "{app.write("old_codex.py", program)}"'


def test_the_steps_of_an_answer_are_kept(workspace):
    node = workspace.ask(f"mock:plan mock:run echo hello {EDIT} mock:delegate Count the words mock:search tax law")
    steps = workspace.get("run-steps", node.run_id)
    assert all(text in steps for text in ("Draft the change", "hello", "+Refunds take a day.", "Count the", "tax law"))
    assert node.run.items.get(kind="subagent").status == "done"
    assert node.run.answer.startswith("The tool said")


def test_an_answer_links_to_its_own_turn_with_its_cost(workspace):
    root = workspace.ask("mock:reply")
    workspace.ask("mock:reply", root)
    fork = workspace.ask("the-fork mock:reply", root)
    page = workspace.page_of(fork)
    story_url = page.split('">Story</a>')[0].rpartition('href="')[2]
    assert story_url.startswith(f"/s/{fork.run.thread_id}/story/")
    assert "the-fork" in workspace.app.page(story_url)
    assert "~$" in page


@needs_posix_shell
def test_an_answer_shows_a_claim_that_its_tests_do_not_back(workspace):
    workspace.app.write("notes/test_a.py", "def test_a():\n    assert 1 == 2\n")
    page = workspace.page_of(workspace.ask(f"{RUN_TESTS} mock:reply All tests pass."))
    assert "1 failed" in page
    assert "Unsupported claim" in page


@needs_posix_shell
@pytest.mark.parametrize(("decision", "is_written"), [("allow", True), ("refuse", False)])
def test_a_command_outside_the_sandbox_waits_for_the_user(workspace, decision, is_written):
    node = workspace.start("mock:approve touch ../outside")
    approval = workspace.item(node, kind="approval")
    assert not (workspace.app.home / "outside").exists()
    workspace.post("reply", approval.pk, decision=decision)
    workspace.post("reply", approval.pk, status=409, decision="allow")
    assert workspace.finished(node).run.state == "completed"
    assert (workspace.app.home / "outside").exists() == is_written


def test_an_edit_outside_the_folder_names_its_file_when_it_asks(workspace):
    node = workspace.start(f"mock:create {workspace.app.home / 'other.md'} | hello")
    workspace.item(node, kind="approval")
    assert "other.md" in workspace.page_of(node).partition("Codex asks for your approval")[2]


def test_codexs_question_gets_the_users_answer(workspace):
    node = workspace.start("mock:ask Ship on Sundays?")
    question = workspace.item(node, kind="question")
    assert workspace.post("reply", question.pk, status=400) == "Answer each question."
    workspace.post("reply", question.pk, **{"option-0": "No", "other-0": "Only in December"})
    assert "Only in December" in workspace.finished(node).run.answer


def test_stop_keeps_the_partial_answer_and_the_edit(workspace):
    node = workspace.start(f"{EDIT} mock:hang")
    workspace.item(node, kind="message", text__contains="word3")
    stopped = workspace.stop(node)
    assert (stopped.run.state, stopped.run.answer.split()) == ("stopped", ["word1", "word2", "word3"])
    assert "a day" in stopped.run.changes.get().after.text


@needs_posix_shell
def test_stop_ends_a_command_that_is_running(workspace):
    node = workspace.start("mock:run sleep 4321")
    sleepers = eventually(lambda: processes_with("4321"))
    assert workspace.stop(node).run.state == "stopped"
    eventually(lambda: not sleepers[0].is_running() or sleepers[0].status() == psutil.STATUS_ZOMBIE)
    assert codex_processes() == []


def test_stop_works_while_codex_is_starting(workspace, settings):
    settings.CODEX_COMMAND = f'"{sys.executable}" -c "import sys; sys.stdin.read()"'
    assert workspace.stop(workspace.start("mock:reply")).run.state == "stopped"


def test_stop_withdraws_an_approval(workspace):
    node = workspace.start("mock:approve echo hello")
    approval = workspace.item(node, kind="approval")
    workspace.stop(node)
    assert "no longer waits" in workspace.post("reply", approval.pk, status=409, decision="allow")


def test_one_run_at_a_time(workspace):
    node = workspace.start("mock:hang")
    assert "still working" in workspace.post("ask", workspace.document.pk, status=409, question="And this?")
    assert "still working" in workspace.post("delete-node", node.pk, status=409)


@pytest.mark.parametrize(
    ("script", "problem"),
    [("fail", "model_error"), ("fail 401", "logged_out"), ("overflow", "context_full"), ("drop", "model_error")],
)
def test_a_model_error_is_named_and_keeps_the_question(workspace, script, problem):
    node = workspace.ask(f"mock:{script}")
    assert (node.run.state, node.run.problem, node.question) == ("failed", problem, f"mock:{script}")
    assert "Try again" in workspace.page_of(node)


def test_a_hang_is_stopped(workspace, settings):
    settings.CODEX_TIMEOUT_SECONDS = 2
    node = workspace.ask("mock:hang")
    assert (node.run.state, node.run.problem) == ("failed", "silent")


def test_waiting_for_an_approval_is_no_hang(workspace, settings):
    node = workspace.start("mock:approve echo hello")
    workspace.item(node, kind="approval")
    settings.CODEX_TIMEOUT_SECONDS = 0.2
    for _ in range(30):
        workspace.page_of(node)
    assert CodexRun.objects.get().state == "waiting"


def test_a_crash_makes_the_result_unknown_until_it_is_acknowledged(workspace):
    node = workspace.start(f"{EDIT} mock:hang")
    workspace.item(node, kind="message")
    for process in reversed(codex_processes()):
        process.kill()
    node = workspace.finished(node)
    assert (node.run.state, node.run.problem, node.run.changes.count()) == ("unknown", "crashed", 1)
    assert "acknowledge" in workspace.post("retry", node.pk, status=409)
    workspace.post("acknowledge", node.run_id)
    assert workspace.ask("mock:reply", node).run.is_rebuilt


def test_an_unknown_result_can_be_acknowledged_with_the_document_gone(workspace):
    node = workspace.ask("mock:reply")
    CodexRun.objects.update(state="running", started_at=0)  # as a killed server leaves it
    workspace.file.unlink()
    assert "dshviz stopped while Codex was working" in workspace.page_of(node)
    workspace.post("acknowledge", node.run_id)
    assert "I have checked" not in workspace.page_of(node)


@needs_posix_shell
def test_a_stop_that_codex_does_not_confirm_kills_it(workspace, monkeypatch):
    monkeypatch.setattr(runner, "STOP_TIMEOUT_SECONDS", 0.5)
    node = workspace.start("mock:hang")
    workspace.item(node, kind="message")
    frozen = codex_processes()
    for process in frozen:
        process.suspend()
    assert workspace.stop(node).run.state == "unknown"
    eventually(lambda: all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in frozen))


def test_without_codex_the_question_is_kept_and_can_be_retried(workspace, settings):
    command, settings.CODEX_COMMAND = settings.CODEX_COMMAND, "no-such-codex app-server"
    assert "npm install" in workspace.get("codex-status")
    node = workspace.ask("mock:reply Here now.")
    assert node.run.problem == "missing"
    settings.CODEX_COMMAND = command
    workspace.post("retry", node.pk)
    assert workspace.finished(node).run.answer == "Here now."
    assert Node.objects.count() == 1


def test_an_old_codex_is_not_used(workspace, settings):
    fake_codex(workspace.app, settings, "dshviz/0.142.0 (Linux)")
    assert "0.143.0 or later" in workspace.get("codex-status")
    assert workspace.ask("mock:reply").run.problem == "too_old"


def test_a_logged_out_codex_is_not_used(workspace):
    config = workspace.app.home / ".codex" / "config.toml"
    with_login = config.read_text(encoding="utf-8").replace(
        'name = "Mock"', 'name = "Mock"\nrequires_openai_auth = true'
    )
    config.write_text(with_login, encoding="utf-8")
    assert "codex login" in workspace.page_of(workspace.ask("mock:reply"))
    assert workspace.model.requests == []


@needs_posix_shell
def test_codex_does_not_get_the_sites_secrets(workspace, monkeypatch):
    monkeypatch.setenv("DSHVIZ_DATABASE_URL", "postgresql://hidden")
    assert "[]" in workspace.ask('mock:run echo "[$DSHVIZ_DATABASE_URL]"').run.answer


@needs_posix_shell
def test_an_edit_by_a_shell_command_is_shown_moves_the_anchor_and_can_be_undone(workspace):
    node = workspace.ask("mock:run printf 'Intro\\n\\n' | cat - plan.md > new && mv new plan.md")
    assert "+Intro" in workspace.page_of(node)
    assert node.discussion.anchor.start == workspace.text.index("Orders")
    workspace.post("undo", node.run.changes.get().pk)
    assert workspace.text == PLAN


def test_a_save_during_a_run_is_not_codexs_edit(workspace):
    node = workspace.start(f"{EDIT} mock:hang")
    workspace.item(node, kind="message")
    url = f"/workspace/documents/{workspace.document.pk}/save/?hash={workspace.place_of('Taxes')['hash']}"
    workspace.app.client.post(url, workspace.text.replace("include tax", "exclude tax"), "text/plain")
    workspace.model.release()
    change = workspace.finished(node).run.changes.get()
    assert "exclude tax" in workspace.text
    assert change.after.text == PLAN.replace("a week", "a day")


def test_another_programs_edit_during_a_plain_answer_is_not_codexs(workspace):
    node = workspace.start("mock:hang")
    workspace.item(node, kind="message")
    workspace.change_file("a week", "a month")
    workspace.stop(node)
    assert not DocumentChange.objects.exists()


@needs_posix_shell
def test_settings_apply_from_the_next_question_of_the_same_thread(workspace):
    workspace.post("save-settings", permissions="full-access", model="gpt-5.5", effort="high")
    root = workspace.ask("mock:run touch ../first")
    assert workspace.model.requests[-1].body["reasoning"]["effort"] == "high"
    workspace.post("save-settings", permissions="ask", other_model="my-model", effort="low")
    workspace.ask("mock:run touch ../second", root)
    assert workspace.model.requests[-1].body["model"] == "my-model"
    assert [(workspace.app.home / name).exists() for name in ("first", "second")] == [True, False]


@needs_posix_shell
def test_the_config_mode_drops_an_earlier_full_access(workspace):
    workspace.post("save-settings", permissions="full-access")
    root = workspace.ask("mock:reply")
    workspace.post("save-settings", permissions="config")
    workspace.ask("mock:run touch ../outside", root)
    assert not (workspace.app.home / "outside").exists()


@needs_posix_shell
def test_automatic_review_decides_without_the_user(workspace):
    workspace.post("save-settings", permissions="auto-review")
    node = workspace.ask("mock:approve touch ../mock-deny")
    assert node.run.items.get(kind="review").status == "declined"


def test_a_misspelt_permission_mode_in_the_environment_asks(workspace, settings):
    settings.CODEX_PERMISSIONS = "full"
    assert workspace.ask("mock:reply").run.permissions == "ask"


def draft(workspace, script):
    workspace.post("start-draft", workspace.document.folder_id, description=script)
    workspace.wait()
    return Draft.objects.latest("pk")


def test_a_draft_is_written_read_only_and_saved_on_request(workspace):
    written = draft(workspace, 'mock:create stray.md | x mock:json {"path": "rfc/cache.md", "markdown": "# Cache"}')
    assert [path.name for path in workspace.file.parent.iterdir()] == ["plan.md"]
    workspace.post("create-from-draft", written.pk, path=written.path)
    assert (workspace.file.parent / "rfc" / "cache.md").read_bytes() == b"# Cache\n"


@pytest.mark.parametrize(("path", "status"), [("plan.md", 409), ("../out.md", 403), (".git/a.md", 403), ("a.py", 403)])
def test_a_draft_is_kept_when_its_name_is_refused(workspace, path, status):
    written = draft(workspace, 'mock:json {"path": "a.md", "markdown": "# Cache"}')
    workspace.post("create-from-draft", written.pk, status=status, path=path)
    assert workspace.text == PLAN
    assert not Path(workspace.app.home, "out.md").exists()
    assert "Cache" in workspace.get("draft", written.pk)
