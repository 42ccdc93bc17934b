from django.urls import path

from sessions_app.api.root import api

urlpatterns = [path("api/", api.urls)]
