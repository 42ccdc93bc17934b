def test_the_conversation_has_prompts_replies_and_the_calls_that_start_subagents(library):
    texts = ["Fix the rounding", "Looking.", "", "Fixed the heron.", "Now the changelog", "Written."]
    assert [message["text"] for message in library.of("s1", "conversation", limit=2)] == texts


def test_a_subagents_messages_come_under_the_call_that_started_it(library):
    [helper] = library.of("s1", "conversation", limit=2)[2]["subagents"]
    assert [message["text"] for message in helper["items"]] == ["Review", "It is fine."]


def test_depth_zero_leaves_out_the_messages_of_subagents(library):
    assert library.of("s1", "conversation", depth=0)[2]["subagents"][0]["items"] is None


def test_actions_add_reasoning_and_approvals(library):
    assert {"reasoning", "approval"} < {item["kind"] for item in library.of("s1", "conversation", actions="true")}


def test_each_turn_counts_its_steps(library):
    assert [(turn["number"], turn["steps"]) for turn in library.of("s1", "turns", limit=1)] == [(1, 5), (2, 1)]


def test_a_turn_that_ended_with_an_error_has_failed(library):
    assert library.of("broken", "turns")[0]["status"] == "failed"


def test_each_step_lists_its_calls(library):
    assert [len(step["calls"]) for step in library.of("s1", "steps", limit=2)] == [1, 2, 1, 1, 0, 0]


def test_a_call_in_a_step_lists_its_approvals(library):
    assert library.of("s1", "steps", limit=2)[2]["calls"][0]["approvals"][0]["outcome"] == "denied"


def test_a_call_in_a_step_names_its_subagents(library):
    assert library.of("s1", "steps", limit=2)[3]["calls"][0]["subagent_ids"] == ["helper"]


def test_the_tokens_of_the_steps_add_up_to_the_sessions(library):
    steps = library.of("s1", "steps", limit=2)
    assert sum(step["usage"]["output"] for step in steps) == library.session()["usage"]["output"]
