"""The admin, for superusers. It changes collections through the same services as the pages."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from search import formats, models
from search.corpus.editing import change_analysis, edit_documents
from search.corpus.forms import UploadForm
from search.engine import Analyzer
from search.errors import Refusal
from search.web import researcher

admin.site.site_header = admin.site.site_title = "irlab administration"
admin.site.has_permission = lambda request: request.user.is_active and request.user.is_superuser  # type: ignore[method-assign]
admin.site.unregister(Group)
admin.site.register(models.User, UserAdmin)


class ReadOnlyAdmin(admin.ModelAdmin):
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def show(model: Any, *columns: str) -> None:
    admin.site.register(model, ReadOnlyAdmin, list_display=("__str__", *columns))


show(models.IndexVersion, "collection", "state", "revision", "document_count", "term_count")
show(models.PostingBlock, "version")
show(models.TopicSet, "collection")
show(models.Topic, "query")
show(models.QrelSet, "collection")
show(models.Job, "state", "attempt", "stage", "error")
show(models.SearchSession, "actor", "created")
show(models.Round, "session", "query")
show(models.Judgment, "session", "grade", "created")


class CollectionForm(forms.ModelForm):
    def clean_analysis(self) -> dict[str, Any]:
        try:
            return Analyzer(**self.cleaned_data["analysis"]).settings()
        except (Refusal, TypeError, AttributeError) as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(models.Collection)
class CollectionAdmin(admin.ModelAdmin):
    form = CollectionForm
    list_display = ("name", "owner", "size", "index")
    fields = ("name", "owner", "shared_with", "analysis", "size", "revision", "index")
    readonly_fields = ("size", "revision", "index")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = UploadForm(request.POST or None, request.FILES or None)
        if job := form.start(researcher(request)):
            return redirect(job)
        context = {
            **self.admin_site.each_context(request),
            "title": "Upload a corpus",
            "form": form,
        }
        return render(request, "admin/upload.html", context)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save(update_fields=["name", "owner"])
        if "analysis" in form.changed_data:
            change_analysis(obj, Analyzer(**obj.analysis))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # its own page does that, and says what depends on it


class DocumentForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        collection = data.get("collection")
        if collection and collection.documents().filter(external_id=data.get("external_id")):
            self.add_error("external_id", "The collection has a document with this id.")
        return data


@admin.register(models.Document)
class DocumentAdmin(admin.ModelAdmin):
    """Lists the published documents. Saving one writes a new revision and queues a rebuild."""

    form = DocumentForm
    fields = ("collection", "external_id", "title", "text")
    list_display = ("external_id", "title", "collection")
    list_filter = ("collection",)
    search_fields = ("external_id__exact", "title")
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[models.Document]:
        published = F("collection__revision")
        present = Q(removed=None) | Q(removed__gt=published)
        return models.Document.objects.filter(present, added__lte=published)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("collection", "external_id") if obj else ()

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        id, text, title = map(formats.clean, (obj.external_id, obj.text, obj.title))
        document = formats.Document(id, text, title, obj.metadata)
        edit_documents(researcher(request), obj.collection, put=[document])

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        edit_documents(researcher(request), obj.collection, remove=[obj.external_id])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for collection in models.Collection.objects.filter(pk__in=queryset.values("collection")):
            ids = queryset.filter(collection=collection).values_list("external_id", flat=True)
            edit_documents(researcher(request), collection, remove=list(ids))

    def response_change(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        """The row that was edited is no longer the published one, so go back to the list."""
        messages.success(request, f"“{obj}” is saved, and the index is being rebuilt.")
        return redirect("admin:search_document_changelist")

    response_add = response_change  # type: ignore[assignment]
