from django.urls import include, path

from dshviz import login
from sessions_app.admin import site
from sessions_app.api.root import api

urlpatterns = [
    path("", include("sessions_app.views.urls")),
    path("login/", login.log_in),
    path("logout/", login.log_out),
    path("", include("sessions_app.views.machines")),
    path("", include("sessions_app.views.peering")),
    path("", include("sessions_app.session_query.urls")),
    path("api/", api.urls),
    path("admin/", site.urls),
]
handler404 = "sessions_app.views.common.not_found"
handler500 = "sessions_app.views.common.server_error"
