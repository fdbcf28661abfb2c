"""Read-only, since a study's record must stay as it happened. Platform ids are not shown here."""

from django.contrib import admin

from experiments.studies import models
from search.admin import ReadOnlyAdmin, show


@admin.register(models.Study)
class StudyAdmin(ReadOnlyAdmin):
    list_display = ("name", "owner", "collection", "state", "launched")
    exclude = ("secret",)


@admin.register(models.Participant)
class ParticipantAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "study", "mode", "sequence", "status", "excluded")
    list_filter = ("mode", "status")
    exclude = ("key", "withdrawal_code")


show(models.Task, "participant", "condition", "topic", "seconds")
show(models.Answer, "participant", "number")
show(models.PoolItem, "study", "settled")
show(models.Assessment, "item", "participant", "grade")
