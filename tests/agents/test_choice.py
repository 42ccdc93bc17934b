"""Which agent's source reads a file."""

import json

import pytest

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Probe, UnreadableError
from sessions_app.agents.choice import choose_source
from sessions_app.demo.builder import DshLog
from tests.agents.claude_logs import ClaudeLog
from tests.agents.rollouts import Rollout
from tests.support.samples import SAMPLES


def chosen_in_any_order(path, *, named=True):
    """Return the names of the sources that are chosen when each comes first, in both directions."""
    sources = [source() for source in SOURCES.values()]
    rotations = [sources[start:] + sources[:start] for start in range(len(sources))]
    orders = rotations + [rotation[::-1] for rotation in rotations]
    choices = [choose_source(order, Probe(path), named=named) for order in orders]
    return {choice.source.name if choice else None for choice in choices}


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_order_of_the_registry_does_not_matter(app, sample):
    assert chosen_in_any_order(SAMPLES[sample](app)) == {sample.partition("-")[0]}


@pytest.mark.parametrize(("agent", "header"), [("dsh", DshLog().records[0]), ("codex", Rollout().lines[0])])
def test_a_header_wins_over_lines_that_fit_another_agent(app, agent, header):
    path = app.write("mixed.jsonl", [header, *ClaudeLog().exchange("go").records])
    assert chosen_in_any_order(path) == {agent}


def test_content_wins_over_a_name_that_fits_another_agent(app):
    gemini_chat = json.dumps({"sessionId": "g1", "projectHash": "ab", "messages": []}, indent=2)
    assert chosen_in_any_order(app.write("session.json", gemini_chat)) == {"gemini"}


def test_a_damaged_file_is_reported_by_the_agent_that_its_name_fits(app):
    with pytest.raises(UnreadableError, match="one JSON object on each line"):
        chosen_in_any_order(app.write("session.v4.jsonl", "not JSON\n"))


@pytest.mark.parametrize(("named", "agent"), [(True, "claude"), (False, None)])
def test_a_file_with_an_unusual_name_is_read_only_if_the_user_named_it(app, named, agent):
    path = app.write("notes.txt", ClaudeLog().exchange("go").records)
    assert chosen_in_any_order(path, named=named) == {agent}


@pytest.mark.parametrize("content", ["", '{"other": "program"}\n'])
def test_no_source_reads_an_empty_or_foreign_file(app, content):
    assert chosen_in_any_order(app.write("rows.jsonl", content)) == {None}
