from django.urls import path

from dshviz.workspace.web import document_pane, documents, folders

app_name = "workspace"
urlpatterns = [
    path("", folders.home, name="home"),
    path("open/", folders.open_path, name="open"),
    path("browse/", folders.browse, name="browse"),
    path("folders/<int:folder_id>/", folders.page, name="folder"),
    path("folders/<int:folder_id>/close/", folders.close, name="close-folder"),
    path("folders/<int:folder_id>/tree/", folders.tree_level, name="tree"),
    path("folders/<int:folder_id>/file/", folders.file, name="file"),
    path("folders/<int:folder_id>/new/", folders.new_document, name="new-document"),
    path("documents/<int:document_id>/", documents.page, name="document"),
    path("documents/<int:document_id>/link/", documents.follow_link, name="document-link"),
    path("documents/<int:document_id>/state/", document_pane.state, name="document-state"),
    path("documents/<int:document_id>/save/", document_pane.save, name="save-document"),
    path("documents/<int:document_id>/restore/", document_pane.restore, name="restore-document"),
    path("documents/<int:document_id>/preview/", document_pane.preview, name="preview-document"),
    path("documents/<int:document_id>/compare/", document_pane.compare, name="compare-draft"),
]
