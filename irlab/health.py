from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from search.models import Job

PATIENCE = timedelta(minutes=2)


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    """200 while the database answers and jobs are being taken, otherwise 503."""
    lately = timezone.now() - PATIENCE
    try:
        waiting = Job.objects.filter(state=Job.State.QUEUED, created__lt=lately).exists()
        stalled = waiting and not Job.objects.filter(heartbeat__gt=lately).exists()
    except DatabaseError:
        return JsonResponse({"database": "down"}, status=503)
    report = {"database": "ok", "jobs": "stalled" if stalled else "ok"}
    return JsonResponse(report, status=503 if stalled else 200)
