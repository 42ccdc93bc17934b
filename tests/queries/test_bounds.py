"""Related rows are found however many events lie between them."""

from sessions_app.demo.builder import Call, DshLog, bash, edit
from sessions_app.models import Approval, Event, Session, ToolCall
from sessions_app.queries import spans, steps, story
from sessions_app.queries.inspection import Inspection
from sessions_app.queries.scope import SessionRange

NOTE = ("compaction/start", {})  # an event that only takes up a number


def add_notes(log, count):
    for _ in range(count):
        log.event(*NOTE)
    return log


def edit_of_files(count):
    diffs = [{"path": f"file{number}.py", "oldText": "a\n", "newText": "b\n"} for number in range(count)]
    return edit("file0.py", "a\n", "b\n", meta={"diffs": diffs})


def nested_call(number):
    data = {"rootCallId": "call_4_0", "subCallId": f"n{number}", "name": "bash", "arguments": {"command": "ls"}}
    return "tool/ptc-dispatch", data


def inspect_first(kind):
    return Inspection(Session.objects.get(), Event.objects.filter(kind=kind).first())


def test_an_edit_of_60_files_shows_60(app):
    app.ingest(DshLog().exchange("Rename", edit_of_files(60), edit("other.py", "a", "b")))
    assert len(inspect_first("call").changes) == 60


def test_the_line_counts_of_an_edit_cover_all_of_its_files(app):
    app.ingest(DshLog().exchange("Rename", edit_of_files(1100)))
    call = ToolCall.objects.get()
    assert story.diffstats([call]) == {call.pk: (1100, 1100)}


def test_an_approval_long_after_an_open_call_is_shown_with_it(app):
    asked = ("approval/asked", {"id": "a1", "toolName": "bash", "callId": "call_4_0", "reason": "network"})
    app.ingest(DshLog().turn("Go").step(bash("make", None, during=[*[NOTE] * 250, asked])))
    assert [approval.reason for approval in inspect_first("call").approvals] == ["network"]


def test_the_rows_of_a_step_include_those_long_after_its_start(app):
    log = add_notes(DshLog().turn("Go").begin_step(), 450)
    app.ingest(log.step(say="Done.").end())
    assert [row.event.kind for row in inspect_first("step").related] == ["prompt", "reply"]


def test_flow_shows_a_nested_call_long_after_its_open_parent(app):
    app.ingest(DshLog().turn("Go").step(Call("run_code", {}, None, during=[*[NOTE] * 1100, nested_call(1)])))
    outer = ToolCall.objects.get(parent=None)
    _stages, nested = steps.load_flow([outer])
    assert len(nested[outer.pk]) == 1


def test_flow_shows_every_nested_call(app):
    app.ingest(DshLog().exchange("Go", Call("run_code", {}, during=[nested_call(number) for number in range(210)])))
    outer = ToolCall.objects.get(parent=None)
    _stages, nested = steps.load_flow([outer])
    assert len(nested[outer.pk]) == 210


def test_reasoning_names_every_call_of_its_step(app):
    app.ingest(DshLog().turn("Go").step(*[bash("ls")] * 520, think="Look everywhere.").end())
    [thought] = app.of("s1", "reasoning")
    assert len(thought["then"]) == 520


def test_the_action_after_an_approval_is_found_however_late(app):
    log = add_notes(DshLog().turn("Go").step(bash("rm -r build", approval="rejected")), 250)
    app.ingest(log.step(say="I left it alone.").end())
    approval = Approval.objects.get()
    assert steps.next_action_by_approval(Session.objects.get(), [approval])[approval.pk].text == "I left it alone."


def test_a_retry_late_in_a_step_is_not_counted_as_model_time(app):
    log = add_notes(DshLog().turn("Go").begin_step(), 250)
    app.ingest(log.retry("Too many requests", 60_000).step(say="Done.").end())
    longest_ms = {span.part: span.ms for span in spans.longest_spans(SessionRange(Session.objects.get()))}
    assert longest_ms["model"] < longest_ms["retry"] == 60_000


def test_the_longest_wait_is_found_after_hundreds_of_retries(app):
    log = DshLog().turn("Go")
    for _ in range(310):
        log.retry("Too many requests", 10)
    app.ingest(log.retry("Too many requests", 9000).step(say="Done.").end())
    [longest] = spans.longest_waits(SessionRange(Session.objects.get()), 1)
    assert longest.ms == 9000
