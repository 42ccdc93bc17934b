from django.urls import include, path

from dshviz import login
from sessions_app.admin import site
from sessions_app.api.root import api

# A team hub has these routes too.
shared_patterns = [
    path("", include("sessions_app.web.urls")),
    path("workspace/", include("dshviz.workspace.web.urls")),
    path("", include("sessions_app.api.sync")),
    path("", include("sessions_app.api.compat.urls")),
    path("api/", api.urls),
]
urlpatterns = [
    *shared_patterns,
    path("login/", login.log_in, name="login"),
    path("logout/", login.log_out, name="logout"),
    path("admin/", site.urls),
]
handler404 = "sessions_app.web.common.not_found"
handler500 = "sessions_app.web.common.server_error"
