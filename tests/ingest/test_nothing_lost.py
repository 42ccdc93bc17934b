"""No damage, rewrite or copy of a log takes a message out of the store, or counts one twice."""

import json
import random
from copy import deepcopy

import pytest

from sessions_app.demo.builder import DshLog, bash
from sessions_app.ingest.worker import importing
from sessions_app.ingest.worker.reconcile import Reconciler, Replace
from sessions_app.models import Session, ToolCall
from tests.agents import claude_logs, gemini_logs, pi_logs, rollouts
from tests.agents.hermes_home import Home, answer, user
from tests.support.samples import assert_consistent

FOLDER = ".claude/projects/-shop"
WORKTREE = ".claude/projects/-shop-worktree"


def as_lines(records):
    return [json.dumps(record).encode() + b"\n" for record in records]


def claude_lines(*prompts):
    """Return the lines of a Claude log, as one list for each prompt."""
    log = claude_logs.ClaudeLog()
    turns = []
    for prompt in prompts:
        start = len(log.records)
        log.exchange(prompt, f"Answer {len(prompt)}.")
        turns.append(b"".join(as_lines(log.records[start:])))
    return turns


def save(app, *parts, folder=FOLDER):
    app.write(f"{folder}/s1.jsonl", b"".join(parts))
    app.ingest()


def own_turns():
    return list(Session.objects.order_by("pk").values_list("turns", flat=True))


def test_a_flipped_bit_in_a_compressed_log_replaces_nothing(app):
    app.ingest(log := DshLog().exchange("one").exchange("two"))
    data = bytearray(b"".join(log.exchange("three").frames()))
    data[len(log.frames()[0]) + 20] ^= 1
    log.path(app.home).write_bytes(data)
    app.ingest()
    assert (app.prompts(), app.notices()) == (["one", "two", "three"], ["dropped"])


def test_what_follows_new_damage_is_read(app):
    one, two, three = claude_lines("one", "two", "three")
    save(app, one, two)
    save(app, one, bytes(len(two)), three)
    assert (app.ids(), app.prompts()) == (["s1"], ["one", "two", "three"])


def test_a_whole_copy_repairs_a_log_that_was_damaged_from_the_start(app):
    one, two, three = claude_lines("one", "two", "three")
    save(app, one, bytes(len(two)), three)
    save(app, one, two, folder=WORKTREE)
    assert (app.ids(), app.prompts()) == (["s1"], ["one", "two", "three"])


def test_a_log_that_is_started_again_continues_its_session_with_a_notice(app):
    one, two = claude_lines("again", "again")
    save(app, one)
    save(app, two)
    assert (app.prompts(), app.notices()) == (["again", "again"], ["dropped"])


def test_a_log_that_was_started_again_grows_without_another_comparison(app, monkeypatch):
    one, two, three = claude_lines("one", "two", "three")
    save(app, one)
    save(app, two)
    monkeypatch.delattr(importing, "Reconciler")
    save(app, two, three)
    assert app.prompts() == ["one", "two", "three"]


def test_the_notice_goes_when_the_log_is_whole_again(app):
    one, two = claude_lines("one", "two")
    for parts in ([one, two], [one], [one, two]):
        save(app, *parts)
    assert app.notices() == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_session_that_goes_on_in_a_worktree_is_one_session(app, order):
    for folder, text in list(zip((FOLDER, WORKTREE), claude_lines("one", "two"), strict=True))[::order]:
        save(app, text, folder=folder)
    assert (app.ids(), app.prompts(), app.notices()) == (["s1"], ["one", "two"], [])


def test_an_older_copy_does_not_win_by_its_line_ends(app):
    one, two = claude_lines("one", "two")
    save(app, one, two)
    save(app, one.replace(b"\n", b" " * 2000 + b"\r\n"), folder=WORKTREE)
    assert (app.ids(), app.kept_text()) == (["s1"], one + two)


def test_pruned_hermes_rows_stay_with_a_notice(app):
    hermes = Home(app.home / ".hermes")
    hermes.session()
    hermes.say(user("one"), answer("First."), user("two"), answer("Second."))
    app.ingest()
    hermes.script("DELETE FROM messages WHERE content IN ('one', 'First.')")
    hermes.say(user("three"), answer("Third."))
    app.ingest()
    assert (app.ids(), app.prompts(), app.notices()) == (["s1"], ["one", "two", "three"], ["dropped"])


@pytest.fixture
def branch(app):
    """Import two copies of a log that went separate ways, and give the key of the branch."""
    save(app, *claude_lines("shared", "left"))
    save(app, *claude_lines("shared", "right"), folder=WORKTREE)
    return Session.objects.exclude(key="s1").get().key


def test_copies_that_went_separate_ways_are_linked_branches(app, branch):
    assert (Session.objects.get(key=branch).parent.key, app.search("right")) == ("s1", [(branch, "prompt")])


def test_what_branches_share_counts_once(app, branch):
    app.run("reindex")
    assert (own_turns(), app.search("shared")) == ([2, 1], [("s1", "prompt")])


def test_a_branch_follows_its_own_file(app, branch):
    save(app, *claude_lines("shared", "right", "further"), folder=WORKTREE)
    assert (own_turns(), app.notices(branch)) == ([2, 2], [])


@pytest.mark.parametrize("before", [b"", b'{"type":"user","note":"cut {\\"he', b'{"type":"user","a":', bytes(40)])
def test_whole_records_are_read_from_a_spliced_line(app, before):
    one, two = claude_lines("one", 'two "}" \\')
    save(app, one, before + two.replace(b"\n", b""), b"\n")
    assert (app.prompts(), app.notices()) == (["one", 'two "}" \\'], ["bad_line"] if before else [])


def test_the_inner_object_of_a_cut_record_is_no_record(app):
    save(app, *claude_lines("one"), b'{"type":"user","message":{"content":[{"type":"text","text":"x"}\n')
    assert app.texts("s1", "unknown") == []


def test_lines_that_an_earlier_version_dropped_come_back(app, monkeypatch):
    one, two, three = claude_lines("one", "heron", "three")
    save(app, one, two)
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(Reconciler, "decide", lambda *arguments, **options: Replace())
        save(app, one, three)
    for _ in range(2):
        app.run("reindex")
    assert (app.prompts(), app.indexed_search("heron")) == (["one", "heron", "three"], [("s1", "prompt")])


# For each agent: where its log goes, how to start one, how to add a turn that runs a command, and its lines.
AGENTS = {
    "claude": (
        ".claude/projects/{}/s1.jsonl",
        claude_logs.ClaudeLog,
        lambda log, word: log.prompt(word, uuid=word).call("Bash", {"command": word}, word).result("", word).say("Ok."),
        lambda log: as_lines(log.records),
    ),
    "dsh": (
        ".dsh/sessions/{}/s1/session.v4.jsonl",
        lambda: DshLog(version=4),
        lambda log, word: log.exchange(word, bash(word)),
        lambda log: log.lines(),
    ),
    "codex": (
        ".codex/sessions/{}/rollout-a.jsonl",
        rollouts.Rollout,
        lambda log, word: log.exchange(word, rollouts.shell(word)),
        lambda log: as_lines(log.lines),
    ),
    "pi": (
        ".pi/agent/sessions/{}/s1.jsonl",
        pi_logs.PiLog,
        lambda log, word: log.user(word).tool(pi_logs.call("bash", word, command=word)).model(pi_logs.text("Ok.")),
        lambda log: as_lines(log.entries),
    ),
    "gemini": (
        ".gemini/tmp/{}/chats/session-s1.jsonl",
        gemini_logs.Chat,
        lambda log, word: log.user(word).run(gemini_logs.tool("run_shell_command", command=word)).reply(),
        lambda log: as_lines(log.lines),
    ),
}


class Copy:
    """One file of a session, with the log that its agent goes on writing."""

    def __init__(self, log, lines):
        self.log = log
        self.lines = lines


def change_something(copies, agent, word, rng):
    """Make one of the copies grow, or damage, cut, restart, convert, copy or delete it."""
    _, _, add_turn, lines_of = agent
    name = rng.choice(sorted(copies))
    copy = copies[name]
    header_length = 0 if agent is AGENTS["claude"] else 1
    start = rng.randint(header_length, len(copy.lines))
    change = rng.choice(["grow", "grow", "copy", "zero", "cut", "restart", "crlf", "delete"])
    if change == "copy":
        copy = copies[word] = deepcopy(copy)
    elif change == "zero":
        copy.lines[start : start + 3] = [bytes(len(line)) for line in copy.lines[start : start + 3]]
    elif change == "cut":
        del copy.lines[start:]
    elif change == "restart":
        del copy.lines[header_length:]
    elif change == "crlf":
        copy.lines = [line.replace(b"}\n", b"}\r\n") for line in copy.lines]
    elif change == "delete" and len(copies) > 1:
        del copies[name]
    if change == "grow" or rng.random() < 0.5:
        written = len(lines_of(copy.log))
        add_turn(copy.log, word)
        copy.lines += lines_of(copy.log)[written:]


@pytest.mark.parametrize("seed", [0, 2, 13, 39])
@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_no_sequence_of_changes_loses_a_prompt_or_counts_a_call_twice(app, agent, seed):
    path_pattern, new_log, add_turn, lines_of = agent
    rng = random.Random(seed)
    log = new_log()
    add_turn(log, "word00")
    copies = {"first": Copy(log, lines_of(log))}
    written = {}
    searchable = set()
    for step in range(1, 13):
        for name in written.keys() - copies.keys():
            (app.home / path_pattern.format(name)).unlink()
        texts = {name: b"".join(copy.lines) for name, copy in copies.items()}
        for name, text in texts.items() - written.items():
            app.write(path_pattern.format(name), text)
        written = texts
        app.ingest()
        found = {hit["snippet"] for hit in app.items("/api/search", q="word", kind="prompt")}
        commands = [call.subject for session in Session.objects.all() for call in ToolCall.own(session) if call.subject]
        assert (searchable - found, sorted(commands)) == (set(), sorted(set(commands))), f"step {step}"
        searchable = found
        change_something(copies, agent, f"word{step:02}", rng)
    assert "word00" in searchable
    assert_consistent()
