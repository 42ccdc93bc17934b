"""The orders of the session list, for its menu and its column headings."""

from django.conf import settings
from django.utils.translation import gettext as _

from sessions_app.formatting.labels import Labels, cache_per_language
from sessions_app.queries.sessions import TEXT_SORTS

DEFAULT_SORT = "-started_at"


@cache_per_language
def sort_labels() -> Labels:
    """Return a label for each key by which the list can be sorted."""
    return {
        "started_at": _("Started"),
        "updated_at": _("Last activity"),
        "title": _("Title"),
        "source": _("Agent"),
        "owner": _("Member"),
        "project": _("Project"),
        "working": _("Working"),
        "problems": _("Problems"),
        "changed_files": _("Files"),
        "cost": _("Cost"),
        "tokens": _("Tokens"),
        "event_count": _("Events"),
        "file_size": _("Size"),
        "id": "ID",
    }


def column_classes(sort_key: str) -> dict[str, str]:
    """Return the CSS classes of each column, by the key that sorts it."""
    return {key: f"col-{key} sorted" if key == sort_key else f"col-{key}" for key in sort_labels()}


def sort_after_click(key: str, current_sort: str) -> str:
    """Return the `sort` parameter that a click on a column's heading sets. A second click reverses the order."""
    if key == current_sort.removeprefix("-"):
        return key if current_sort.startswith("-") else f"-{key}"
    return key if key in TEXT_SORTS else f"-{key}"


def sort_options(current_sort: str) -> list[tuple[str, str]]:
    """Return the values and labels of the menu of orders. The current one keeps its direction."""
    current_key = current_sort.removeprefix("-")
    labels = sort_labels()
    return [
        (
            current_sort if key == current_key else sort_after_click(key, current_sort),
            _("Sort: %(column)s") % {"column": labels.get(key, key)},
        )
        for key in dict.fromkeys([*labels, current_key])
        if key != "owner" or settings.IS_HUB
    ]
