import secrets
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError
from django.db import IntegrityError, transaction

from dshviz.hub import tokens
from dshviz.hub.models import Token
from sessions_app.lib.escapes import printable
from sessions_app.management.arguments import valid_text
from sessions_app.management.base import StoreCommand

TOKEN_NAME = "dshviz team"


class Command(StoreCommand):
    help = "Add and list the members of a team hub. It also gives a member a new password or another token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add a member, and print their password and token")
        add.add_argument("--admin", action="store_true", help="make them an admin; the first member always is one")
        password = actions.add_parser("password", help="replace a member's password, and print it")
        token = actions.add_parser("token", help="make another token for a member, and print it")
        for action in (add, password, token):
            action.add_argument("name", type=valid_text, metavar="NAME")
        actions.add_parser("list", help="list the members")

    def execute(self, *args: Any, **options: Any) -> str | None:
        if not settings.IS_HUB:
            advice = "Unset DSHVIZ_SINGLE_USER" if settings.USES_POSTGRES else "Set DSHVIZ_DATABASE_URL"
            raise CommandError(f"Only a team hub has members. {advice} first.", returncode=2)
        return super().execute(*args, **options)

    def handle(self, *args: Any, action: str, name: str = "", admin: bool = False, **_: Any) -> str:
        # Nothing is printed until the transaction has been committed.
        with transaction.atomic():
            if action == "add":
                member = _add_member(name, admin=admin or not User.objects.exists())
                return f"Added {member} as {_role(member)}.\n{_new_password(member)}\n{_new_token(member)}"
            if action == "password":
                return _new_password(_find_member(name))
            if action == "token":
                return _new_token(_find_member(name))
        members = User.objects.order_by("username")
        return "\n".join(f"{member}: {_role(member)}" for member in members) or "There are no members yet."


def _add_member(name: str, *, admin: bool) -> User:
    member = User(username=User.normalize_username(name), is_staff=admin)
    taken = CommandError(printable(f"There is a member named {name} already."))
    try:
        member.clean_fields(exclude=["password"])
        if User.objects.filter(username__iexact=member.username).exists():
            raise taken
        member.save()
    except ValidationError as error:
        raise CommandError("A name has 1 to 150 letters, digits or the signs @ . + - _", returncode=2) from error
    except IntegrityError as error:
        raise taken from error
    return member


def _find_member(name: str) -> User:
    member = User.objects.filter(username=User.normalize_username(name)).first()
    if member is None:
        raise CommandError(printable(f"No member is named {name}. See: dshviz team list"))
    return member


def _role(member: User) -> str:
    return ("an admin" if member.is_staff else "a member") + ("" if member.is_active else ", deactivated")


def _new_password(member: User) -> str:
    password = secrets.token_hex(10)
    member.set_password(password)
    member.save(update_fields=["password"])
    return f"Browser password: {password}"


def _new_token(member: User) -> str:
    return f"Token, for DSHVIZ_HUB_TOKEN and the API:\n{tokens.issue(Token(member=member, name=TOKEN_NAME))}"
