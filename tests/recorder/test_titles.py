"""A title is plain words."""

import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.recorder.titles import plain_words


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        (
            "Do this:\n\n# Plan: tidy `cart.py`\n\n## Steps\n- [ ] **round** it",
            "Do this: Plan: tidy cart.py",
        ),
        ("# Task\n## Steps\n- [ ] **round** it", "Task Steps round it"),
        ("请**马上**修复", "请马上修复"),
        ("> see [the notes](docs/notes.md), *then* ~~stop~~", "see the notes, then stop"),
        ("[Image #1] [Image #2] why is it blue?", "why is it blue?"),
        ("![shot](a.png)", ""),
        ("<task>Sort the list</task>", "Sort the list"),
        ("<context>\nlong notes\n</context>\nSort the list", "Sort the list"),
        ("Make <b>this</b> bold", "Make this bold"),
        ("```py\nx = 1\n```\nWhat is x?", "What is x?"),
        ("/plan add a coupon field", "add a coupon field"),
        ("/tools:fix 修复登录", "修复登录"),
        ("/clear", ""),
    ],
)
def test_marks_are_removed(typed, title):
    assert plain_words(typed) == title


@pytest.mark.parametrize(
    "typed",
    [
        "Return List<String> from __init__ in my_long_name",
        "<div> is not centred",
        "Lint src/**/*.py and lib/**/*.js, then *.md and *.txt",
        "Is 2 * 3 * 4 the same as a*b*c or x**2 + y**2?",
        "/srv/shop/cart.py fails",
        "/tmp is full",
        "#12 is back",
        "Call handlers[0](event)",
    ],
)
def test_text_that_only_looks_like_marks_stays(typed):
    assert plain_words(typed) == typed


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["/setup", "Add a coupon field"], "Add a coupon field"),
        (["/model fast", "/mode plan", "Add a coupon field", "Thanks"], "Add a coupon field"),
        (["/fix cart.py"], "cart.py"),
    ],
)
def test_a_slash_command_gives_way_to_the_next_real_prompt(app, prompts, title):
    log = DshLog("s1")
    for prompt in prompts:
        log.exchange(prompt)
    app.ingest(log)
    assert app.session()["title"] == title


def test_the_agents_own_title_loses_its_marks(app):
    app.ingest(DshLog("s1").exchange("Hello").title("**Coupon field**"))
    assert app.session()["title"] == "Coupon field"


@pytest.mark.parametrize(("own_prompts", "title"), [([], "Add a coupon field"), (["Try a list"], "Try a list")])
def test_a_fork_goes_by_the_copied_prompt_until_it_has_its_own(app, own_prompts, title):
    fork = DshLog("gone").exchange("Add a coupon field").fork("s1")
    for prompt in own_prompts:
        fork.exchange(prompt)
    app.ingest(fork)
    assert app.session()["title"] == title
