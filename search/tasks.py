"""The one Celery task. The imports register this app's kinds of job."""

from celery import shared_task

import search.corpus.deleting
import search.corpus.editing
import search.corpus.exporting
import search.corpus.importing
import search.corpus.uploads
import search.indexing.building  # noqa: F401
from search import jobs
from search.jobs.kinds import TASK


@shared_task(name=TASK)
def run_job(job_id: int) -> None:
    jobs.execute(job_id)
