import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dshviz.workspace.documents import anchors
from tests.support.app import eventually
from tests.support.document_pane import call_pane, highlighted, select_text, switch_to, type_at_start

RICH = """# 😀 柜机 plan

Emoji 😀😀 then 取件码 and **bold** with &amp; or [a link](other.md) done.

> - quoted
>   item two

| size | note |
|---|---|
| small | x \\| y 😀 cell |

```python
def open_door(code):  # 😀 六位
    return lookup(code)
```
"""
LONG = "".join(f"## Part {number}\n\nText {number} 😀 " + "with more words " * 20 + "\n\n" for number in range(80))
DIAGRAM = "```mermaid\nflowchart LR\n  A[快递员] --> B[Locker]\n```\n"
ADD_CARDS = """ids => {
  const cards = ids.map((id) => `<div class="card" data-anchor-id="${id}">Card<br>${id}</div>`);
  document.querySelector("#rail").innerHTML = `<h2>Cards</h2><div>${cards.join("")}</div>`;
}"""


def place(document, quote):
    start = document.text.index(quote)
    return anchors.place(document, document.hash, start, start + len(quote))


def top_of(locator):
    return locator.bounding_box()["y"]


def in_pane(page, text):
    return page.locator("#document-scroller").get_by_text(text).locator("visible=true").first


def file_text(document):
    return Path(document.path).read_bytes().decode()


def test_a_selection_in_the_preview_is_a_range_of_the_source(write_document, show_document):
    document = write_document(RICH)
    page = show_document(document)
    for first, last, quote in [
        ("取件码", None, "取件码"),
        ("😀😀", "then", "😀😀 then"),
        ("and", "&", "and **bold** with &amp;"),
        ("link", "done", "link](other.md) done"),
        ("quoted", "two", "quoted\n>   item two"),
        ("x ", "cell", "x \\| y 😀 cell"),
        ("六位", "lookup", "六位\n    return lookup"),
        (" plan", "Emoji ", "plan\n\nEmoji"),
    ]:
        select_text(page, first, last)
        found = call_pane(page, "currentSelection")
        assert (found["quote"], RICH[found["start"] : found["end"]], found["hash"]) == (quote, quote, document.hash)


def test_a_selection_is_announced_when_it_is_made_and_when_it_goes(write_document, show_document):
    page = show_document(write_document("First paragraph.\n\nThe buttons cover this.\n\nLast."))
    page.evaluate("seen = []; document.addEventListener('workspace:selection', (event) => seen.push(!!event.detail))")
    in_pane(page, "First").click(click_count=3)
    eventually(lambda: page.evaluate("seen.at(-1)"))
    assert call_pane(page, "currentSelection")["quote"] == "First paragraph."
    in_pane(page, "Last").click()
    assert eventually(lambda: page.evaluate("seen.at(-1) === false"))


def test_a_selection_in_the_editor_saves_the_draft_first(write_document, show_document):
    document = write_document("old")
    page = show_document(document)
    type_at_start(page, "😀 取件")
    page.keyboard.press("Shift+ArrowLeft")
    found = call_pane(page, "currentSelection")
    assert (found["start"], found["end"], found["quote"], file_text(document)) == (3, 4, "件", "😀 取件old")


def test_ctrl_s_saves_and_typing_is_no_shortcut(write_document, show_document):
    document = write_document("\ufeffone\r\ntwo\r\n")
    page = show_document(document)
    type_at_start(page, "j/y?\n")
    page.keyboard.press("ControlOrMeta+s")
    expect(page.locator("#document-saved")).to_have_text("Saved")
    assert file_text(document) == "\ufeffj/y?\r\none\r\ntwo\r\n"


def test_a_draft_survives_a_reload(write_document, show_document):
    document = write_document("old")
    page = show_document(document)
    type_at_start(page, "draft ")
    page.reload()
    expect(page.locator("#document-preview")).to_have_text("draft old")
    assert file_text(document) == "old"


def test_a_discarded_draft_can_be_brought_back(write_document, show_document):
    page = show_document(write_document("old"))
    type_at_start(page, "draft ")
    page.reload()
    expect(page.locator("#document-preview")).to_have_text("draft old")
    page.click("#draft-actions [data-draft=discard]")
    expect(page.locator("#document-preview")).to_have_text("old")
    switch_to(page, "edit")
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator(".cm-content")).to_have_text("draft old")


@pytest.mark.parametrize(
    ("choice", "result"),
    [
        ("Keep my draft", "mine a\n\nb"),
        ("Keep the file's text", "a\n\ntheirs"),
        ("Keep both changes", "mine a\n\ntheirs"),
    ],
)
def test_a_conflict_keeps_both_texts_until_the_user_chooses(write_document, show_document, choice, result):
    document = write_document("a\n\nb")
    page = show_document(document)
    type_at_start(page, "mine ")
    Path(document.path).write_bytes(b"a\n\ntheirs")
    expect(page.locator("#document-conflict .diff")).to_contain_text("-theirs")
    assert (call_pane(page, "saveDraft"), file_text(document)) == (False, "a\n\ntheirs")
    page.get_by_role("button", name=choice).click()
    expect(page.locator("#document-conflict")).to_be_hidden()
    expect(page.locator("#draft-actions")).to_be_hidden()
    expect(page.locator(".cm-line")).to_have_text(result.split("\n"))
    assert file_text(document) == result


@pytest.mark.parametrize("mode", ["preview", "edit"])
def test_an_outside_edit_appears_and_keeps_the_reading_place(write_document, show_document, mode):
    document = write_document(LONG)
    page = show_document(document, "#part-40")
    switch_to(page, mode)
    expect(in_pane(page, "Part 41")).to_be_in_viewport()
    top = top_of(in_pane(page, "Part 41"))
    Path(document.path).write_bytes(("New line\n\n" * 50 + LONG.replace("Text 42", "Changed") + "End").encode())
    expect(in_pane(page, "Changed")).to_be_in_viewport()
    assert eventually(lambda: abs(top_of(in_pane(page, "Part 41")) - top) < 5, 10)


def test_the_place_is_kept_between_outline_preview_and_editor(write_document, show_document):
    page = show_document(write_document(LONG))
    switch_to(page, "outline")
    page.get_by_role("button", name="Part 50 lines 201–204").click()
    page.wait_for_selector("[data-mode=preview][aria-current]")
    top = top_of(in_pane(page, "Part 50"))
    for mode in ("edit", "outline", "preview", "edit", "preview"):
        switch_to(page, mode)
        expect(in_pane(page, "Part 50")).to_be_in_viewport()
    assert top_of(in_pane(page, "Part 50")) == pytest.approx(top, abs=10)


def test_a_deleted_file_says_so_and_can_be_written_back(write_document, show_document):
    document = write_document("last words")
    page = show_document(document)
    Path(document.path).unlink()
    expect(page.locator("#document-problem")).to_contain_text("plan.md was deleted or moved")
    page.get_by_role("button", name="Write it back").click()
    expect(page.locator("#document-problem")).to_be_hidden()
    assert file_text(document) == "last words"


def test_overlapping_anchors_are_highlighted_and_follow_a_draft(write_document, show_document):
    document = write_document("😀 one **two** three four")
    place(document, "one **two")
    second = place(document, "two** three")
    page = show_document(document)
    type_at_start(page, "New ")
    expect(page.locator(f"[data-anchor='{second.id}']").last).to_contain_text("three")
    switch_to(page, "preview")
    assert (highlighted(page, "anchor"), highlighted(page, "anchor-overlap")) == (["one two", "two three"], ["two"])


def test_a_click_on_an_anchor_is_announced(write_document, show_document):
    document = write_document("plain **marked** plain")
    anchor = place(document, "marked")
    page = show_document(document)
    page.evaluate("document.addEventListener('workspace:anchor-click', (event) => (window.clicked = event.detail.id))")
    in_pane(page, "marked").click()
    assert (page.evaluate("window.clicked"), highlighted(page, "anchor-current")) == (anchor.id, ["marked"])


def test_an_address_can_show_a_range(write_document, show_document):
    start = LONG.index("Text 60")
    page = show_document(write_document(LONG), f"?start={start}&end={start + 7}")
    expect(in_pane(page, "Text 60")).to_be_in_viewport()
    assert highlighted(page, "shown-range") == ["Text 60"]


@pytest.mark.parametrize("mode", ["preview", "edit"])
def test_cards_stay_level_with_their_text_and_never_overlap(write_document, show_document, mode):
    document = write_document(LONG)
    second, first, lost = place(document, "30 😀"), place(document, "Text 30"), place(document, "Text 2")
    lost.is_lost = True
    lost.save()
    page = show_document(document)
    page.evaluate(ADD_CARDS, [second.id, first.id, lost.id])
    card = {anchor: page.locator(f"[data-anchor-id='{anchor.id}']") for anchor in (first, second, lost)}
    expect(card[lost]).to_be_in_viewport()
    switch_to(page, mode)
    call_pane(page, "showAnchor", first.id)
    expect(card[first]).to_have_class(re.compile("current"))
    card[lost].evaluate("card => (card.style.height = '300px')")
    eventually(lambda: abs(top_of(card[first]) - top_of(in_pane(page, "Text 30"))) < 12, 10)
    assert top_of(card[second]) > top_of(card[first]) + card[first].bounding_box()["height"]


def test_a_diagram_is_drawn_in_both_themes_and_enlarges(write_document, show_document):
    page = show_document(write_document(DIAGRAM))
    image = page.locator(".diagram img")
    light = image.get_attribute("src")
    page.click("[data-action=theme]")
    expect(image).not_to_have_attribute("src", light)
    image.click()
    assert page.locator("#diagram-viewer img").bounding_box()["width"] > image.bounding_box()["width"]
    page.keyboard.press("Escape")
    expect(page.locator("#diagram-viewer")).to_be_hidden()


def test_a_wrong_diagram_shows_its_source_and_why(write_document, show_document):
    page = show_document(write_document("```mermaid\nflowchart sideways [\n```"))
    expect(page.locator(".diagram figcaption")).to_contain_text("cannot be drawn")
    expect(page.locator(".diagram pre")).to_be_visible()


def test_a_link_leads_to_a_section_of_another_file(write_document, show_document):
    write_document(f"{LONG}## 验收 标准\n", "docs/需求.md")
    page = show_document(write_document("[criteria](docs/需求.md#验收-标准)"))
    page.get_by_role("link", name="criteria").click()
    expect(in_pane(page, "验收 标准")).to_be_in_viewport()


def test_a_new_user_browses_to_a_folder_and_opens_a_file(app, site, visit):
    app.write("project/docs/rfc.md", "# Caching")
    page = visit(site, "/workspace/")
    for name in ("Browse…", "project", "Open this folder"):
        page.get_by_role("button", name=name).click()
    page.locator("#file-tree").get_by_text("docs").click()
    page.get_by_role("link", name="rfc.md").click()
    expect(page.locator("#document-preview h1")).to_have_text("Caching")


def test_the_tree_and_the_rail_are_drawers_in_a_narrow_window(write_document, show_document):
    page = show_document(write_document("text"), width=390)
    for name, pane in (("tree", "#file-tree"), ("rail", "#rail")):
        expect(page.locator(pane)).to_be_hidden()
        page.click(f"[data-toggle-pane={name}]")
        expect(page.locator(pane)).to_be_in_viewport(ratio=1)


def test_the_document_page_is_accessible(write_document, show_document):
    page = show_document(write_document(RICH), bypass_csp=True)
    assert [violation["id"] for violation in Axe().run(page).response["violations"]] == []
