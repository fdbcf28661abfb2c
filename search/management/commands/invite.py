from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from search.accounts import services as accounts
from search.management.base import IrlabCommand
from search.models import User


class Command(IrlabCommand):
    help = "Print a one-use sign-in link, for a new researcher or one who lost their password."
    acts_as_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *, name: str, **options: Any) -> None:
        accounts.first_researcher()
        user = User.objects.filter(username=name).first() or accounts.add_researcher(name)
        site = settings.PUBLIC_URL or "http://127.0.0.1:8000"
        self.stdout.write(site + accounts.sign_in_path(user))
