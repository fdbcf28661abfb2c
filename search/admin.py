"""The admin, for superusers. It changes collections through the same services as the pages."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin import helpers
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from search import formats, models
from search.corpus import deleting
from search.corpus.editing import change_analysis, edit_documents
from search.corpus.forms import AnalysisForm, UploadForm
from search.corpus.forms.contents import check_length, check_new_document
from search.corpus.forms.fields import TextField
from search.corpus.views.uploads import previewed
from search.engine import Analyzer
from search.errors import Refusal
from search.web import posted, researcher

admin.site.site_header = admin.site.site_title = "irlab administration"
admin.site.has_permission = lambda request: request.user.is_active and request.user.is_superuser  # type: ignore[method-assign]
admin.site.unregister(Group)
admin.site.register(models.User, UserAdmin)

ANALYSIS: Any = ("Analysis", {"fields": tuple(AnalysisForm.base_fields)})
LOADED = models.Collection.objects.filter(revision__gt=0, is_deleted=False).order_by("name")


class ReadOnlyAdmin(admin.ModelAdmin):
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer(*self.exclude or ())

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def show(model: Any, *columns: str, too_long: tuple[str, ...] = ()) -> None:
    admin.site.register(model, ReadOnlyAdmin, list_display=("__str__", *columns), exclude=too_long)


show(models.IndexVersion, "collection", "state", "revision", "document_count", "term_count")
show(models.PostingBlock, "version", too_long=("data",))
show(models.TopicSet, "collection")
show(models.Topic, "query")
show(models.QrelSet, "collection", too_long=("grades",))
show(models.Job, "state", "attempt", "stage", "error")
show(models.SearchSession, "actor", "created")
show(models.Round, "session", "query")
show(models.Judgment, "session", "grade", "created")


class CollectionForm(AnalysisForm, forms.ModelForm):
    def __init__(self, *args: Any, instance: models.Collection, **options: Any) -> None:
        super().__init__(
            *args, instance=instance, analyzer=Analyzer(**instance.analysis), **options
        )


@admin.register(models.Collection)
class CollectionAdmin(admin.ModelAdmin):
    form = CollectionForm
    list_display = ("name", "owner", "size", "index")
    readonly_fields = ("size", "revision", "index")
    fieldsets = (
        (None, {"fields": ("name", "owner", "shared_with", *readonly_fields)}),
        ANALYSIS,
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[models.Collection]:
        return LOADED.all()

    def view_on_site(self, obj: models.Collection) -> str:
        return obj.get_absolute_url()

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = UploadForm(*posted(request), researcher(request))
        if form.is_valid():
            return previewed(form.save())
        files = (None, {"fields": ("name", "documents", "topics", "qrels")})
        context = {
            "title": "Upload a corpus",
            "form": form,
            "fieldsets": helpers.AdminForm(form, [files, ANALYSIS], {}),  # type: ignore[arg-type]
        }
        return render(request, "admin/upload.html", self.admin_site.each_context(request) | context)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save(update_fields=["name", "owner"])
        if (analyzer := form.cleaned_data["analyzer"]).settings() != obj.analysis:
            change_analysis(obj, analyzer)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django's own answer would load every document."""
        user, lost, blocking = researcher(request), list[Any](), []
        for collection in objs:
            lost += [collection.name, deleting.losses(collection, user)]
            blocking += [deleting.described(row, user) for row in deleting.blockers(collection)]
        return lost, {"collections": len(objs)}, set(), blocking

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        deleting.delete_collection(obj, researcher(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for collection in queryset:
            self.delete_model(request, collection)


class DocumentForm(forms.ModelForm):
    title = TextField(required=False)
    text = TextField(rows=16, required=False)
    title.widget.attrs["class"] = text.widget.attrs["class"] = "vLargeTextField"

    def clean_external_id(self) -> str:
        return formats.one_line(self.cleaned_data["external_id"])

    def clean(self) -> None:
        data = self.cleaned_data
        check_length(formats.Document("", data["text"], data["title"], self.instance.metadata))
        if "collection" in data and "external_id" in data:
            check_new_document(data["collection"], data["external_id"])


@admin.register(models.Document)
class DocumentAdmin(admin.ModelAdmin):
    """Lists the published documents. Saving one writes a new revision and queues a rebuild."""

    form = DocumentForm
    fields = ("collection", "external_id", "title", "text")
    list_display = ("external_id", "title", "collection")
    list_filter = ("collection",)
    sortable_by = ()  # sorting a million titles takes seconds
    search_fields = ("external_id__exact", "title")
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[models.Document]:
        published = F("collection__revision")
        present = Q(removed=None) | Q(removed__gt=published)
        return models.Document.objects.filter(
            present, added__lte=published, collection__is_deleted=False
        )

    def get_field_queryset(self, *args: Any) -> QuerySet[models.Collection]:
        return LOADED.all()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("collection", "external_id") if obj else ()

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        self._edit(request, obj.collection, put=[obj.as_document()])

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self._edit(request, obj.collection, remove=[obj.external_id])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for collection in models.Collection.objects.filter(pk__in=queryset.values("collection")):
            ids = queryset.filter(collection=collection).values_list("external_id", flat=True)
            self._edit(request, collection, remove=list(ids))

    def response_change(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        """The row that was edited is no longer the published one, so go back to the list."""
        messages.success(request, f"“{obj}” is saved, and the index is being rebuilt.")
        return redirect("admin:search_document_changelist")

    response_add = response_change  # type: ignore[assignment]

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kw: Any) -> Any:
        context |= {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().render_change_form(request, context, *args, **kw)

    def _edit(self, request: HttpRequest, collection: models.Collection, **edits: Any) -> None:
        job = edit_documents(researcher(request), collection, **edits)
        if job.error:
            raise Refusal(job.error)
        if job.is_active:
            messages.info(request, "The change will show when the work ahead of it has finished.")
