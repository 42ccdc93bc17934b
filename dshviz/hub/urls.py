"""A hub's routes: the usual ones, with its own login."""

from django.urls import include, path

from dshviz import urls
from dshviz.hub import login
from sessions_app.admin import site

urlpatterns = [
    *urls.shared_patterns,
    path("login/", login.log_in, name="login"),
    path("logout/", login.log_out, name="logout"),
    path("", include("sessions_app.api.push")),
    path("admin/", site.urls),
]
handler404 = urls.handler404
handler500 = urls.handler500
