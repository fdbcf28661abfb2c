from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from search import formats
from search.accounts import services
from search.accounts.backend import is_locked_out
from search.errors import Refusal
from search.models import Owned, User
from search.web import public_url, researcher


class SignInForm(AuthenticationForm):
    def get_invalid_login_error(self) -> forms.ValidationError:
        if self.request and is_locked_out(self.request, self.cleaned_data["username"]):
            return forms.ValidationError("Too many failed attempts. Try again in ten minutes.")
        return super().get_invalid_login_error()


@login_not_required
def welcome(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=pk, is_active=True).first()
    if not user or not default_token_generator.check_token(user, token):
        raise Refusal("This link has been used or has expired. `irlab invite NAME` prints another.")
    login(request, user)
    request.session["may_set_password"] = True
    return redirect("password")


def password(request: HttpRequest) -> HttpResponse:
    user, by_link = researcher(request), request.session.get("may_set_password")
    form = (SetPasswordForm if by_link else PasswordChangeForm)(user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/password.html", {"form": form})
    update_session_auth_hash(request, form.save())
    request.session.pop("may_set_password", None)
    messages.success(request, f"Your password is set. You sign in as {user}.")
    return redirect("collections")


def researchers(request: HttpRequest) -> HttpResponse:
    context: dict[str, object] = {
        "people": User.objects.filter(is_active=True).order_by("username")
    }
    if request.method == "POST":
        try:
            added = services.add_researcher(request.POST.get("username", "").strip())
            context |= {"added": added, "link": public_url(request, services.sign_in_path(added))}
        except Refusal as refusal:
            context["error"] = refusal
    return render(request, "accounts/researchers.html", context)


@require_POST
def share(request: HttpRequest, pk: int, model: type[Owned]) -> HttpResponse:
    """Route this with `{"model": ...}`, and include partials/sharing.html in the page."""
    thing = get_object_or_404(model.owned_by(request.user), pk=pk)
    added, removed = (formats.clean(request.POST.get(key, "")) for key in ("add", "remove"))
    if removed:
        thing.shared_with.remove(*thing.shared_with.filter(username=removed))
    elif user := User.objects.filter(username=added).first():
        thing.shared_with.add(user)
    else:
        messages.error(request, "No researcher has that name. Add them under Researchers first.")
    return redirect(thing.get_absolute_url())
