from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from irlab.health import health

urlpatterns = [
    path("", include("search.urls")),
    path("", include("search.teaching.urls")),
    path("", include("experiments.urls")),
    path("", include("experiments.studies.urls")),
    path("admin/", admin.site.urls),
    path("health", health, name="health"),
    path("language", login_not_required(set_language), name="language"),
]
