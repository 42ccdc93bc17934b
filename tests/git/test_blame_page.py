import pytest
from django.utils.html import strip_tags

from sessions_app.demo.builder import DshLog, edit, write

TOTAL = "def total(items):\n    return sum(item.price for item in items)\n"
ROUNDED = "    return round(sum(item.price for item in items), 2)"
CANNOT_READ = "The file cannot be read here"


@pytest.fixture
def cart(app, tmp_path):
    """One prompt wrote the file and another rounded the sum. Then a person added a line at the top."""
    file = tmp_path / "shop" / "cart.py"
    log = DshLog(cwd=str(file.parent)).exchange("Add a total.", write("cart.py", TOTAL))
    log.turn("Round it.").step(edit("cart.py", TOTAL.splitlines()[1], ROUNDED), think="Cents get lost.").end()
    app.ingest(log)
    file.parent.mkdir()
    file.write_text(f"PRIVATE = '<b>by hand</b>'\ndef total(items):\n{ROUNDED}\n")
    return file


def shown(app, **params):
    return " ".join(strip_tags(app.page("/blame/", **params)).split())


def test_a_file_lists_its_prompts_newest_first(app, cart):
    page = shown(app, path="cart.py")
    assert (
        page.index("2 prompts changed this file") < page.index("Prompt Round it.") < page.index("Prompt Add a total.")
    )


def test_a_line_number_leads_to_its_prompt_and_reasoning(app, cart):
    for path in ("shop/cart.py:3", f'"{cart}:3"'):
        page = shown(app, path=path)
        assert ("Prompt Round it. Reasoning Cents get lost." in page, "Prompt Add a total." in page) == (True, False)


def test_a_pasted_line_needs_no_file(app, cart):
    cart.unlink()
    assert CANNOT_READ in shown(app, path="cart.py:3")
    assert "The edit that wrote this line" in shown(app, path="cart.py:3", text=ROUNDED)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("", "Find the prompt behind a line of code"),
        ("cart.py:1", "No recorded edit wrote this line"),
        ("cart.py:1", "&lt;b&gt;by hand"),
        ("cart.py:0", "There is no line 0: the last one is 3."),
        ("cart.py:4", "There is no line 4: the last one is 3."),
        ("art.py", "No session has changed this file"),
        ("a\0b:1", "No session has changed this file"),
    ],
)
def test_each_case_without_an_answer_says_why(app, cart, path, message):
    assert message in shown(app, path=path)


def test_an_empty_store_says_so(app):
    assert "No sessions yet" in shown(app, path="cart.py:1")


def test_a_file_that_no_session_changed_is_not_read(app, cart):
    other = cart.with_name("notes.txt")
    other.write_text("PRIVATE")
    assert "PRIVATE" not in shown(app, path=f"{other}:1")


def test_no_file_is_read_for_a_site_with_a_token(app, cart, settings):
    settings.TOKEN = "a-token-for-this-test"
    page = app.client.get("/blame/", {"path": f"{cart}:1"}, headers={"Authorization": f"Bearer {settings.TOKEN}"}).text
    assert (CANNOT_READ in page, "PRIVATE" in page) == (True, False)


def test_search_and_the_files_view_lead_to_the_page(app, cart):
    assert 'href="/blame/?path=cart.py%3A3"' in app.page("/search/", q="cart.py:3")
    assert "/blame/" not in app.page("/search/", q="item.price")
    assert 'href="/blame/?path=' in app.page("/s/s1/files/", path="cart.py")
