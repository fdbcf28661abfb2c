"""The blackboard. It stores nothing: a board's link holds the board, and who made it."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from search.engine import LANGUAGES, METHODS
from search.engine.analysis.languages import default_stopwords
from search.engine.system import parameters_of
from search.errors import Refusal
from search.models import User
from search.teaching.blackboard import presets
from search.teaching.blackboard.board import FACTORS, VARIANTS, VECTOR_METHODS, Board
from search.teaching.blackboard.solution import solve
from search.teaching.classes.students import open_link
from search.web import public_url

SALT = "blackboard"
Host = dict[str, int]  # whose guest the reader is: {"user": pk} or {"class": pk}


@login_not_required
def blackboard(request: HttpRequest, token: str = "") -> HttpResponse:
    """For researchers, for a class, and for anyone given a link by one of those."""
    link = open_link(token=token) if token else None
    host, shared = _unpacked(request.GET.get("board", ""))
    if link:
        host = {"class": link.pk}
    elif request.user.pk:
        host = {"user": request.user.pk}
    elif "class" in host:
        open_link(pk=host["class"])
    elif not User.objects.filter(pk=host.get("user", 0), is_active=True).exists():
        return redirect_to_login(request.get_full_path())

    board = Board(_sent(request) if request.method == "POST" else shared or _preset(presets.FIRST))
    # Even a board that cannot be solved gets its address, so that a reload loses nothing.
    written = {name: text for name, text in board.fields.items() if text}
    packed = "" if board.is_too_long else signing.dumps([host, written], salt=SALT, compress=True)
    address, is_part = f"{request.path}?board={packed}", "HX-Request" in request.headers
    if packed and request.method == "POST" and not is_part:
        return redirect(address)

    context: dict[str, Any] = {"board": board, "link": link, **_choices(board)}
    context["share"] = public_url(request, f"{reverse('blackboard')}?board={packed}")
    try:
        context["solution"] = solve(board)
    except Refusal as refusal:
        context["error"] = refusal
    template = f"teaching/blackboard/{'solution' if is_part else 'page'}.html"
    response = render(request, template, context, status=400 if "error" in context else 200)
    if packed:
        response["HX-Replace-Url"] = address
    return response


def _unpacked(packed: str) -> tuple[Host, dict[str, str]]:
    try:
        host, fields = signing.loads(packed, salt=SALT) if packed else ({}, {})
    except signing.BadSignature:
        raise Refusal(_("This blackboard's link is incomplete. Copy all of it.")) from None
    return host, fields


def _sent(request: HttpRequest) -> dict[str, Any]:
    sent = request.POST.dict()
    if sent.get("preset") in presets.presets():
        return _preset(sent["preset"])
    if "own-stopwords" in sent and sent.get("language") in LANGUAGES:
        sent |= {"stop": "on", "stopwords": " ".join(default_stopwords(sent["language"]))}
    return sent


def _preset(name: str) -> dict[str, str]:
    return presets.presets()[name][1]


def _choices(board: Board) -> dict[str, Any]:
    declared = {p.name: p for p in parameters_of("gvsm", "rocchio") + parameters_of("bim", "rsj")}
    values = {name: board.fields[name] or declared[name].default for name in VARIANTS + FACTORS}
    return {
        "presets": [(name, title) for name, (title, _fields) in presets.presets().items()],
        "languages": sorted(LANGUAGES, key=LANGUAGES.__getitem__),
        "variants": [(declared[name], values[name]) for name in VARIANTS],
        "factors": [(declared[name], str(values[name])) for name in FACTORS],
        "methods": [(name, METHODS[name].label) for name in VECTOR_METHODS],
        "tops": [str(top) for top in range(1, 11)],
    }
