from django.urls import path

from dshviz.workspace.web import documents, folders

app_name = "workspace"
urlpatterns = [
    path("", folders.home, name="home"),
    path("documents/<int:document_id>/", documents.page, name="document"),
]
