from django.urls import path

from search.accounts.views import share
from search.corpus import views
from search.models import Collection

urlpatterns = [
    path("", views.collections, name="collections"),
    path("collections/new", views.upload, name="upload"),
    path("collections/<int:pk>", views.collection, name="collection"),
    path("collections/<int:pk>/share", share, {"model": Collection}, name="share-collection"),
    path("collections/<int:pk>/documents", views.documents, name="documents"),
    path("collections/<int:pk>/document", views.document, name="document"),
    path("collections/<int:pk>/topics", views.topics, name="topics"),
]
