"""An upload on its way into a collection: previewed, corrected, and imported or discarded.

It has no row of its own. Its jobs share a key, and the latest one holds the user's choices.
"""

from dataclasses import asdict, dataclass
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.urls import reverse

from search import jobs
from search.corpus.files import Files
from search.corpus.importing import job_arguments, start_import, target
from search.corpus.intake import Mode
from search.corpus.preview import Preview, preview
from search.engine import Analyzer
from search.models import Job, User


@dataclass
class Upload:
    owner: User
    name: str
    files: Files
    analyzer: Analyzer | None = None  # None keeps an existing collection's
    mode: Mode = Mode.NEW

    @classmethod
    def of(cls, job: Job) -> "Upload":
        assert job.owner
        name, files, analysis, mode = map(job.arguments.get, ("name", "files", "analysis", "mode"))
        return cls(job.owner, name, Files(**files), analysis and Analyzer(**analysis), Mode(mode))

    def get_absolute_url(self) -> str:
        return reverse("preview", args=[self.files.upload])

    def start_preview(self) -> Job:
        target(self.owner, self.name, self.mode)
        arguments = job_arguments(self.name, self.files, self.analyzer, self.mode)
        with transaction.atomic():
            self._stop_previews()
            return preview_files.enqueue(
                f"Reading {self.name}", arguments, owner=self.owner, key=self.files.upload
            )

    def start_import(self) -> Job:
        with transaction.atomic():
            # Locking the upload's jobs makes the second half of a double click see the first.
            list(self._jobs().select_for_update().values("pk"))
            imports = self._jobs().filter(kind="import").exclude(state=Job.State.FAILED)
            self._stop_previews()
            return imports.first() or start_import(
                self.owner, self.name, self.files, self.analyzer, self.mode
            )

    def discard(self) -> None:
        self._stop_previews()
        self.files.discard()

    def _jobs(self) -> QuerySet[Job]:
        return jobs_of(self.owner).filter(key=self.files.upload)

    def _stop_previews(self) -> None:
        jobs.cancel(self._jobs().filter(kind="preview"))


def jobs_of(user: User) -> QuerySet[Job]:
    return Job.objects.filter(owner=user, kind__in=("preview", "import")).exclude(key="")


def waiting(user: User) -> list[Upload]:
    """The uploads that their owner has yet to import, correct or discard."""
    latest = jobs_of(user).values("key").annotate(last=Max("pk")).values("last")
    stalled = Job.objects.filter(pk__in=latest).exclude(
        kind="import", state__in=(*Job.ACTIVE, Job.State.DONE)
    )
    return [Upload.of(job) for job in stalled if Files(**job.arguments["files"]).is_waiting]


@jobs.kind("preview", jobs.INDEX)
def preview_files(run: jobs.Run, **arguments: Any) -> dict[str, Any]:
    upload, shown = Upload.of(run.job), 0

    def on_progress(found: Preview, progress: float) -> None:
        nonlocal shown
        run.report("Checking every document", progress)
        if len(found.documents) > shown:  # the first ones need not wait for the last
            shown = len(found.documents)
            run.row.update(result=asdict(found))

    collection = target(upload.owner, upload.name, upload.mode)
    return asdict(preview(collection, upload.files, upload.analyzer, upload.mode, on_progress))
