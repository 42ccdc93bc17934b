from django.urls import include, path

from sessions_app.admin import site
from sessions_app.api.root import api

urlpatterns = [
    path("", include("sessions_app.views.urls")),
    path("", include("sessions_app.session_query.urls")),
    path("api/", api.urls),
    path("admin/", site.urls),
]
handler404 = "sessions_app.views.common.not_found"
handler500 = "sessions_app.views.common.server_error"
