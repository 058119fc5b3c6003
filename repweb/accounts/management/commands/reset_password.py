from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from repweb.accounts.models import User
from repweb.accounts.setup import password_path
from repweb.errors import UserError
from repweb.runtime.command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Print a one-time link with which a user sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise UserError(f"There is no user named {username!r}.")
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + password_path(user))
