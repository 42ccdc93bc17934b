import re
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dshviz.workspace.documents import markdown
from dshviz.workspace.documents.outline import outline
from dshviz.workspace.documents.preview import preview_html

# Syntax colours are spans inside a piece.
COLOUR = re.compile(r'<span class="[a-z0-9]{1,3}(?: [\w-]+)?">([^<]*)</span>')
BLOCK_OR_PIECE = re.compile(r'<div data-start="(\d+)"|<span data-at="(-?\d+)"(?: data-length="(\d+)")?>([^<]*)')


def render(text):
    return str(preview_html(markdown.parse(text), "/link/"))


def pieces(text):
    """Return each piece's text, its offset in the source, and its length there if it is spelled differently."""
    found = []
    for block, at, length, shown in BLOCK_OR_PIECE.findall(COLOUR.sub(r"\1", render(text))):
        if block:
            block_start = int(block)
        else:
            found.append((unescape(shown), block_start + int(at), length and int(length)))
    return found


def misplaced(text):
    spaced = text.replace("\n", " ")  # a code span shows a new line as a space
    return [
        shown
        for shown, start, length in pieces(text)
        if length == "" and not spaced.startswith(shown.strip(), start + len(shown) - len(shown.lstrip()))
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "a **a** [a](a 'a') «a»",
        "[x](x) ![x](x) <http://x.test/x> `«x»`",
        "😀 中文\n\n> 1. 1\n>    «1»",
        "| a | a |\n|---|---|\n| a\\|a | «a» |",
        "| a |\n|---|\n| `a\\|«a»` |",
        "- py\n\n  ```py\n  py\n  «py»\n  ```",
        "`` ` `` &amp; \\* «amp»",
        "[ref][ref] «ref»\n\n[ref]: ref.md",
        "---\na: a\n---\n# «a»",
        "- [x] «x»",
        "注**注：`注`**«注»",
    ],
)
def test_repeated_text_is_found_in_its_own_place(marked):
    text = re.sub("[«»]", "", marked)
    shown, start, _ = pieces(text)[-1]
    assert start + len(shown) == marked.index("»") - 1


def test_an_entity_or_an_escape_covers_its_whole_source():
    assert pieces("a&amp;\\*") == [("a", 0, ""), ("&", 1, 5), ("*", 6, 2)]


MARKS = [
    *"*_`|\\[]()<>!#&~ \t\n\na中😀",
    "\n\n",
    "**",
    "- ",
    "> ",
    "1. ",
    "```",
    "](a)",
    "&amp;",
    "<br>",
    "\n|-|-|\n",
    "    ",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(MARKS), max_size=40).map("".join))
def test_every_piece_is_where_it_says(text):
    assert misplaced(text) == []


def test_every_piece_of_our_own_docs_is_where_it_says():
    for file in Path(__file__).parents[3].glob("docs/*.md"):
        assert misplaced(file.read_text(encoding="utf-8")) == [], file


def test_html_and_script_addresses_stay_text():
    html = render('<img src=x onerror=y> [a](javascript:b) [c](d"e) ![f](http://g.test/h.png)\n```"><i>\n<b>\n```')
    assert set(re.findall(r"<(\w+)", html)) == {"div", "p", "span", "a", "svg", "use", "pre", "code"}
    assert "<a href" not in html


@pytest.mark.parametrize(
    ("target", "attribute"),
    [
        ("../a%20b.md#top", 'href="/link/?to=../a%20b.md#top"'),
        ("#goals", 'href="#goals"'),
        ("https://x.test/a.md", 'href="https://x.test/a.md"'),
        ("//x.test/a.md", 'title="//x.test/a.md"'),
        ("main.py", 'title="main.py"'),
    ],
)
def test_links_lead_to_the_web_or_to_markdown(target, attribute):
    assert f"<a {attribute}" in render(f"[a]({target})")


def test_bold_chinese_needs_no_space_after_its_punctuation():
    assert '<strong><span data-at="2">注意：</span></strong><span data-at="7">过期' in render("**注意：**过期作废")


def test_a_wrapped_chinese_line_gets_no_space():
    assert re.sub("<[^>]*>", "", render("第一行，\n第二行\nthird")) == "第一行，第二行\nthird"


def test_a_section_reaches_to_the_next_heading_of_its_level():
    text = "intro\n# 计划 *A*\n## Step\n```\n# code\n```\n> # quoted\n\nStep\n---\n# End\n"
    assert [(part.level, part.title, part.slug, text[part.start : part.end]) for part in outline(text)] == [
        (1, "计划 A", "计划-a", text[6:-6]),
        (2, "Step", "step", "## Step\n```\n# code\n```\n> # quoted\n\n"),
        (2, "Step", "step-1", "Step\n---\n"),
        (1, "End", "end", "# End\n"),
    ]
