"""A study's jobs."""

import zipfile
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files.storage import default_storage
from django.urls import reverse

from experiments.studies import exporting, lifecycle, privacy, replay
from experiments.studies.models import Mode, Study
from experiments.studies.pilot import Pilot
from search import jobs
from search.errors import Refusal
from search.indexing import when_ready
from search.models import Job, User

DIFFERENCES_KEPT = 100


def start_pilot(study: Study, owner: User, options: Pilot) -> Job:
    if found := lifecycle.problems(study):
        raise Refusal(" ".join(found))
    arguments = {"study": study.pk, **asdict(options)}
    return pilot.enqueue(f"Piloting {study}", arguments, owner=owner, lease=f"study:{study.pk}")


@jobs.kind("study-pilot")
def pilot(run: jobs.Run, study: int, **options: Any) -> dict[str, Any]:
    dropouts = when_ready(
        lambda: Pilot(**options).run(lifecycle.prepare(_study(study)), run.report)
    )
    return {"dropouts": dropouts, "url": f"{reverse('study-results', args=[study])}?mode=pilot"}


@jobs.kind("study-verify")
def verify(run: jobs.Run, study: int) -> dict[str, Any]:
    rankings, differences = when_ready(lambda: replay.verify(_study(study), run.report))
    return {
        "rankings": rankings,
        "count": len(differences),
        "differences": differences[:DIFFERENCES_KEPT],
        "url": reverse("study-data", args=[study]),
    }


@jobs.kind("study-export")
def export(run: jobs.Run, study: int, mode: str, format: str) -> dict[str, Any]:
    found = _study(study)
    with TemporaryDirectory() as scratch:
        if format == "xlsx":
            path = exporting.write_xlsx(found, mode, Path(scratch), run.report)
        else:
            path = Path(scratch) / "study.zip"
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for file in exporting.write_csv(found, mode, Path(scratch), run.report):
                    archive.write(file, file.name)
        run.report("Saving", 1)
        with path.open("rb") as content:
            name = f"{found.name}{'-pilot' * (mode == Mode.PILOT)}{path.suffix}"
            result = run.export(name, content)
    try:
        run.finish(result)
    except jobs.Superseded:  # as by an erasure, which could not yet see this file
        default_storage.delete(result["file"])
        raise
    return result


@jobs.kind("study-delete")
def delete(run: jobs.Run, study: int) -> dict[str, Any]:
    if found := Study.objects.filter(pk=study).first():
        run.report("Erasing participants")
        lifecycle.erase_all(found, *Mode.values)
        privacy.discard_exports(found)
        with run.writing():
            found.delete()
        privacy.scrub_files()
    return {"url": reverse("studies")}


def _study(pk: int) -> Study:
    if study := Study.objects.filter(pk=pk).first():
        return study
    raise Refusal("The study has been deleted.")
