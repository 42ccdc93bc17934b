"""Projects with the same last name can be told apart, and a menu shows the project that the address names."""

import re

import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.lib.paths import distinct_names

PAGES = ["/", "/prompts/", "/search/", "/usage/"]


@pytest.fixture
def two_apis(app):
    folders = {"work": "/home/ann/work/api", "hobby": "D:\\hobby\\api", "shop": "/home/ann/shop"}
    app.ingest(*(DshLog(key, cwd=cwd).exchange(f"Tidy {key}") for key, cwd in folders.items()))


def chosen_project(page):
    menu = re.search(r'<select name="project".*?</select>', page, re.DOTALL)[0]
    return re.findall(r" selected>([^<]+)<", menu)


@pytest.mark.parametrize(
    "expected",
    [
        {"/a/shop": "shop", "/a/blog": "blog", "/": "/"},
        {"/a/work/api": "work/api", "/a/oss/api": "oss/api", "/a/web": "web"},
        {"/ann/git/api": "ann/git/api", "/bob/git/api": "bob/git/api", "/srv/api": "srv/api"},
        {"C:\\code\\api": "C:\\code\\api", "D:\\code\\api": "D:\\code\\api"},
        {"/api": "/api", "/old/api": "old/api"},
    ],
)
def test_a_name_has_as_few_parts_as_tell_it_apart(expected):
    assert distinct_names(tuple(expected)) == expected


@pytest.mark.parametrize("path", PAGES)
def test_each_page_tells_the_projects_apart_outside_its_menu_too(app, two_apis, path):
    without_menus = re.sub(r"<select.*?</select>", "", app.page(path, q="tidy"), flags=re.DOTALL)
    assert set(re.findall(r"[> ](\w+/api)[<\n]", without_menus)) == {"work/api", "hobby/api"}


@pytest.mark.parametrize("path", PAGES)
def test_the_menu_shows_a_project_that_is_given_by_its_last_name(app, two_apis, path):
    assert [label.split()[0] for label in chosen_project(app.page(path, project="shop"))] == ["shop"]


def test_the_menu_says_when_a_name_means_several_projects(app, two_apis):
    assert chosen_project(app.page("/", project="api")) == ["api (2 projects)"]


def test_the_menu_shows_a_project_that_does_not_exist(app, two_apis):
    assert chosen_project(app.page("/", project="gone")) == ["gone"]


def test_the_shown_name_works_as_a_filter(app, two_apis):
    assert app.ids(project="hobby/api") == ["hobby"]


def test_a_sessions_header_tells_its_project_apart(app, two_apis):
    assert ">hobby/api<" in app.page("/s/hobby/")
