"""irlab with one more URL, the yardstick: a signed-in request that only writes one row."""

import os
import sys
import uuid

import django
from django.conf import settings
from django.core.management import execute_from_command_line
from django.http import HttpRequest, HttpResponse
from django.urls import path


def bare(request: HttpRequest) -> HttpResponse:
    from django.contrib.auth.models import Group

    Group.objects.create(name=uuid.uuid4().hex)
    return HttpResponse(b"ok")


if __name__ == "__main__":
    os.environ |= {"DJANGO_SETTINGS_MODULE": "irlab.settings", "OPENBLAS_NUM_THREADS": "1"}
    django.setup()
    __import__(settings.ROOT_URLCONF, fromlist=["urlpatterns"]).urlpatterns.insert(
        0, path("bare", bare)
    )
    execute_from_command_line(sys.argv)
