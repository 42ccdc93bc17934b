"""The projects that have sessions, and the names by which they can be told apart."""

from sessions_app.db.caching import cache_until_store_changes
from sessions_app.lib.paths import distinct_names, matches_project
from sessions_app.models import Session


@cache_until_store_changes
def project_names() -> dict[str, str]:
    """Return a short name for each project's directory. No two projects get the same name."""
    projects = Session.objects.filter(project__gt="").order_by("project").values_list("project", flat=True)
    return distinct_names(tuple(projects.distinct()))


def matching_projects(given: str) -> list[str]:
    """Return the projects that a user means by a directory, by its last name, or by the name that pages show."""
    return [project for project, name in project_names().items() if given == name or matches_project(given, project)]
