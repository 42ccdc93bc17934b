import pytest

from sessions_app.demo.builder import Call, DshLog, bash

PAGE = "https://example.org/dev/shop/pull/12"
CREATE = "gh pr create --title 'Round the total' --body x"


def opened(app, *calls):
    app.ingest(DshLog().exchange("Go.", *calls))
    return app.json("/api/sessions/s1/git")["pull_requests"]


def test_a_pull_request_has_its_page_number_and_title(app):
    (found,) = opened(app, bash(f"git push && {CREATE}", f"remote:   {PAGE[:-2]}new/fix\n{PAGE}\r\n"))
    assert (found["url"], found["number"], found["title"]) == (PAGE, 12, "Round the total")


@pytest.mark.parametrize(
    "call",
    [
        bash("glab mr create --fill", "!12 Round (fix)\n https://example.org/dev/shop/-/merge_requests/12"),
        bash("git push -o merge_request.create", "remote:   https://example.org/dev/shop/-/merge_requests/12"),
        bash("gh api repos/dev/shop/pulls -f title=x", f'{{"url":"{PAGE[:-3]}s/12","html_url":"{PAGE}"}}'),
        bash(f"gh pr view 3 --json url -q .url; {CREATE}", f"https://example.org/dev/shop/pull/3\n{PAGE}"),
        Call("mcp__forge__create_pull_request", {"title": "x"}, f'{{"url": "{PAGE}"}}'),
    ],
)
def test_other_ways_to_open_one_count_too(app, call):
    assert [found["number"] for found in opened(app, call)] == [12]


@pytest.mark.parametrize(
    "call",
    [
        bash("gh pr view 12", PAGE),
        bash("gh api repos/dev/shop/pulls", f'{{"html_url":"{PAGE}"}}'),
        bash(f"{CREATE} | tail -2", f'a pull request for branch "fix" into branch "main" already exists:\n{PAGE}'),
        bash(CREATE, "error connecting", 1),
        bash(f"echo '{CREATE[:12]}'", PAGE),
        bash(CREATE, "javascript://example.org/dev/shop/pull/12"),
        bash(CREATE, "https://dev:secret@example.org/dev/shop/pull/12"),
    ],
)
def test_one_that_was_only_shown_or_has_no_plain_web_address_is_not_listed(app, call):
    assert opened(app, call) == []
