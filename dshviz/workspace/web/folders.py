"""The workspace's first page, where folders are opened and closed."""

from django.http import HttpRequest, HttpResponse

from dshviz.workspace.models import Folder
from sessions_app.web.common import render_page


def home(request: HttpRequest) -> HttpResponse:
    return render_page(request, "workspace/home.html", {"folders": list(Folder.objects.filter(is_open=True))})
