"""The route of every page. Templates and views find a page by its route's name."""

from django.urls import path, re_path

from sessions_app.formatting.links import SESSION_PATH_PREFIX
from sessions_app.web.blame.views import blame_page
from sessions_app.web.compare import views as compare
from sessions_app.web.failures.views import failures_page
from sessions_app.web.prompts.views import prompts_page
from sessions_app.web.pulse.views import pulse
from sessions_app.web.search.views import search_page
from sessions_app.web.session import pages, parts
from sessions_app.web.session.withdraw import withdraw_page
from sessions_app.web.session_list.views import session_list_page
from sessions_app.web.settings.views import change_rule, prices_page, settings_page
from sessions_app.web.sources import machines
from sessions_app.web.sources.views import remove_folder, rescan, sources_page
from sessions_app.web.usage.views import usage_page

# A session's id may contain slashes, so the patterns list every name that can follow it.
SESSION = rf"^{SESSION_PATH_PREFIX}(?P<key>.+?)/"
PART_NAMES = "|".join(parts.PARTS)
VIEW_NAMES = "|".join(name for name in pages.VIEWS if name)

urlpatterns = [
    path("", session_list_page, name="sessions"),
    path("search/", search_page, name="search"),
    path("prompts/", prompts_page, name="prompts"),
    path("failures/", failures_page, name="failures"),
    path("blame/", blame_page, name="blame"),
    path("usage/", usage_page, name="usage"),
    path("compare/", compare.compare_page, name="compare"),
    path("compare/actions", compare.folded_actions, name="compare-actions"),
    path("compare/file", compare.file_lines, name="compare-file"),
    path("sources/", sources_page, name="sources"),
    path("sources/rescan", rescan, name="rescan"),
    path("sources/folders/remove", remove_folder, name="remove-folder"),
    path("sources/machines/new/", machines.machine_page, name="add-machine"),
    path("sources/machines/<int:peer_id>/", machines.machine_page, name="edit-machine"),
    path("sources/machines/<int:peer_id>/test", machines.check_machine, name="test-machine"),
    path("sources/machines/<int:peer_id>/pull", machines.pull_machine, name="pull-machine"),
    path("sources/machines/<int:peer_id>/remove", machines.remove_machine, name="remove-machine"),
    path("settings/", settings_page, name="settings"),
    path("settings/rules", change_rule, name="change-rule"),
    path("settings/prices/", prices_page, name="prices"),
    path("pulse", pulse, name="pulse"),
    re_path(rf"{SESSION}mark$", parts.mark_session, name="mark-session"),
    re_path(rf"{SESSION}withdraw$", withdraw_page, name="withdraw-session"),
    re_path(rf"{SESSION}(?P<part>{PART_NAMES})$", parts.session_part, name="session-part"),
    re_path(rf"{SESSION}(?P<view>{VIEW_NAMES})/$", pages.session_page, name="session-view"),
    re_path(rf"{SESSION}$", pages.session_page, name="session"),
]
