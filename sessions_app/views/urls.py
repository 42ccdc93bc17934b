from django.urls import path, re_path

from sessions_app.views import library, prices, settings, usage
from sessions_app.views.session import pages, parts

# An id may hold slashes, so the names after it are spelled out.
SESSION = r"^s/(?P<key>.+?)/"

urlpatterns = [
    path("", library.sessions),
    path("search/", library.hits),
    path("prompts/", usage.prompts),
    path("usage/", usage.usage),
    path("settings/prices/", prices.prices),
    path("sources/", library.sources),
    path("sources/rescan", library.rescan),
    path("settings/", settings.settings),
    path("settings/rules", settings.change_rule),
    path("pulse", library.pulse),
    re_path(rf"{SESSION}mark$", parts.mark_session),
    re_path(rf"{SESSION}(?P<part>{'|'.join(parts.PARTS)})$", parts.session_part),
    re_path(rf"{SESSION}(?P<view>{'|'.join(filter(None, pages.VIEWS))})/$", pages.session_page),
    re_path(rf"{SESSION}$", pages.session_page),
]
