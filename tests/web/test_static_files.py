import re

import pytest

from sessions_app.web.static_files import KEEP_FOR_GOOD, static_url


def test_a_page_has_one_style_sheet_and_browsers_may_keep_all_its_files(app):
    paths = re.findall(r'"(/static/[^"]+)"', app.client.get("/").text)
    (style,) = [app.client.get(path) for path in paths if path.endswith(".css")]
    assert (style["Content-Type"], ".topbar" in style.text, ".minimap" in style.text) == (
        "text/css; charset=utf-8",
        True,
        True,
    )
    assert {app.client.get(path)["Cache-Control"] for path in paths} == {KEEP_FOR_GOOD}


@pytest.mark.parametrize("path", ["/static/js/dom.js", "/static/000000000000/js/dom.js"])
def test_a_file_without_todays_version_is_served_but_not_kept(app, path):
    response = app.client.get(path)
    assert (response.status_code, response["Cache-Control"]) == (200, "max-age=60, public")


@pytest.mark.parametrize("name", ["nothing.css", "../../manage.py", "js"])
def test_a_version_gives_only_static_files(app, name):
    response = app.client.get(static_url(name))
    assert (response.status_code, response.get("Cache-Control") == KEEP_FOR_GOOD) == (404, False)
