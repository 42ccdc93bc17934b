import pytest

from sessions_app.formatting.markdown import markdown_html
from sessions_app.formatting.markdown_lines import markdown_line, markdown_text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Checking totals**\n\nThe sum is `off`.", "<b>Checking totals</b> The sum is <code>off</code>."),
        ("## Result\n- one\n- *two*", "<b>Result</b> one · two"),
        ("```py\nx = 1\n```", "<code>x = 1</code>"),
        ("See [the guide](https://example.org).", "See the guide."),
        ("<b>x</b> `<i>`", "&lt;b&gt;x&lt;/b&gt; <code>&lt;i&gt;</code>"),
        ("> Open __init__.py in C:\\me\\.cache", "Open __init__.py in C:\\me\\.cache"),
        ("**结论：**没有问题", "<b>结论：</b>没有问题"),
        ("查找 **/*.py 和 **/*.js", "查找 **/*.py 和 **/*.js"),
        ("", ""),
    ],
)
def test_the_start_of_markdown_is_shown_on_one_line(text, html):
    assert markdown_line(text) == html


def test_a_cut_leaves_no_open_mark():
    assert markdown_line("Run `make test` now", 8) == "Run <code>make…</code>"


def test_plain_text_has_no_marks():
    assert markdown_text("# Done\n\n**All** of `it`") == "Done All of it"


def test_chinese_bold_text_needs_no_space_after_it():
    assert markdown_html("**改了 `a.py`：**完成") == "<p><strong>改了 <code>a.py</code>：</strong>完成</p>\n"
