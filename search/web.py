"""Small things that views share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from search.models import User


def researcher(request: HttpRequest) -> User:
    """Views need a signed-in user unless they are marked `login_not_required`."""
    return cast(User, request.user)


def posted(request: HttpRequest) -> tuple[Any, Any]:
    """A form's first two arguments, which leave it unbound unless it was sent."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


def public_url(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def attachment(
    name: str, content: bytes | Iterable[str], content_type: str = "text/plain; charset=utf-8"
) -> HttpResponse:
    disposition = content_disposition_header(True, name) or ""
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})


@contextmanager
def on_disk(upload: UploadedFile) -> Iterator[Path]:
    """A copy for the file readers. Their errors name it, so it keeps the end of its name."""
    with TemporaryDirectory() as folder:
        path = Path(folder, (upload.name or "upload")[-60:])
        with path.open("wb") as copy:
            copy.writelines(upload.chunks())
        yield path
