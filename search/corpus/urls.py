from django.urls import include, path

from search.accounts.views import share
from search.corpus.views import collections, documents, topics, uploads
from search.models import Collection

of_a_collection = [
    path("share", share, {"model": Collection}, name="share-collection"),
    path("activity", collections.activity, name="collection-activity"),
    path("analysis", collections.analysis, name="analysis"),
    path("versions", collections.versions, name="versions"),
    path("export", collections.export, name="export-collection"),
    path("delete", collections.delete, name="delete-collection"),
    path("upload", uploads.add_files, name="add-files"),
    path("documents", documents.documents, name="documents"),
    path("document", documents.document, name="document"),
    path("document/edit", documents.edit, name="edit-document"),
    path("document/delete", documents.delete, name="delete-document"),
    path("topics", topics.topics, name="topics"),
    path("topic/edit", topics.edit, name="edit-topic"),
    path("topic/delete", topics.delete, name="delete-topic"),
]

urlpatterns = [
    path("", collections.collections, name="collections"),
    path("collections/new", uploads.upload, name="upload"),
    path("collections/uploads/<slug:key>", uploads.preview, name="preview"),
    path("collections/<int:pk>", collections.overview, name="collection"),
    path("collections/<int:pk>/", include(of_a_collection)),
]
