from django.contrib import admin

from experiments.models import Experiment, UploadedRun
from search.admin import ReadOnlyAdmin

admin.site.register(
    Experiment,
    ReadOnlyAdmin,
    list_display=("name", "owner", "version", "state", "created", "finished"),
    search_fields=["name"],
    exclude=["jobs"],
)
admin.site.register(UploadedRun, ReadOnlyAdmin, list_display=("name", "experiment"))
