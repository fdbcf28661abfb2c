from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.urls import reverse

from search.errors import Refusal
from search.models import User

FIRST_NAME = "admin"


def first_researcher() -> User:
    """The first superuser, made on first use. There is no default password."""
    user = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
    defaults = {"is_superuser": True, "is_staff": True, "password": make_password(None)}
    return user or User.objects.get_or_create(username=FIRST_NAME, defaults=defaults)[0]


def researcher(username: str) -> User:
    if user := User.objects.filter(username=username, is_active=True).first():
        return user
    raise Refusal(f"There is no researcher “{username}”.")


def add_researcher(username: str) -> User:
    user = User(username=username, password=make_password(None))
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    user.save()
    return user


def sign_in_path(user: User) -> str:
    """Signing in changes what the token is made from, so the link works once."""
    return reverse("welcome", args=[user.pk, default_token_generator.make_token(user)])
