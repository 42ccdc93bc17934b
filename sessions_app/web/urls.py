from django.urls import path, re_path

from sessions_app.web import library
from sessions_app.web.session import pages, parts
from sessions_app.web.settings import prices
from sessions_app.web.settings import rules as settings
from sessions_app.web.usage import views as usage

# An id may hold slashes, so the names after it are spelled out.
SESSION = r"^s/(?P<key>.+?)/"

urlpatterns = [
    path("", library.sessions, name="sessions"),
    path("search/", library.hits, name="search"),
    path("prompts/", usage.prompts, name="prompts"),
    path("usage/", usage.usage, name="usage"),
    path("settings/prices/", prices.prices, name="prices"),
    path("sources/", library.sources, name="sources"),
    path("sources/rescan", library.rescan, name="rescan"),
    path("settings/", settings.settings, name="settings"),
    path("settings/rules", settings.change_rule, name="change-rule"),
    path("pulse", library.pulse, name="pulse"),
    re_path(rf"{SESSION}mark$", parts.mark_session, name="mark-session"),
    re_path(rf"{SESSION}(?P<part>{'|'.join(parts.PARTS)})$", parts.session_part, name="session-part"),
    re_path(rf"{SESSION}(?P<view>{'|'.join(filter(None, pages.VIEWS))})/$", pages.session_page, name="session-view"),
    re_path(rf"{SESSION}$", pages.session_page, name="session"),
]
