from argparse import ArgumentParser, Namespace

from django.db import transaction

from annotation.accounts.links import link_to
from annotation.accounts.models import User
from annotation.accounts.tokens import issue_token
from annotation.accounts.users import ensure_user, password_path
from annotation.cli import console
from annotation.core.problems import Problem
from annotation.operations.passwords import reset_password
from annotation.projects.members import add_member
from annotation.projects.models import Role


class Command(console.Command):
    help = "Add an account or give it a role, a token and a password link; or reset its password"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["add", "reset"], help="reset ends its password and tokens")
        parser.add_argument("name")
        parser.add_argument("--project")
        parser.add_argument("--role", choices=Role.values, help="in that project (default: annotator)")
        parser.add_argument("--admin", action="store_true", help="a researcher of every project")
        parser.add_argument(
            "--signed-up", action="store_true", help="yes, the one who took this name by invitation"
        )
        console.add_json(parser)

    @transaction.atomic
    def run(self, options: Namespace) -> None:
        (self.add if options.action == "add" else self.reset)(options)

    def reset(self, options: Namespace) -> None:
        user = User.objects.filter(username=User.normalize_username(options.name), is_active=True).first()
        if user is None:
            raise Problem("There is no account “{name}”.", name=options.name)
        link = link_to(reset_password(user, None))
        text = f"Set the password of {user.username} within three days: {link}"
        self.result(options, {"user": user.username, "password_link": link}, text)

    def add(self, options: Namespace) -> None:
        user = ensure_user(options.name)
        if (
            user.chose_own_name
            and (options.admin or options.role or options.project)
            and not options.signed_up
        ):
            raise Problem(
                "Someone took the name “{name}” through an invitation. If you mean them, add --signed-up.",
                name=user.username,
            )
        user.is_superuser |= options.admin
        if options.project:
            project = console.find_project(options.project)
            if project.members.filter(user=user, rejected=True).exists():
                raise Problem(
                    "The answers of “{name}” were rejected. Count them again first.", name=user.username
                )
            current = project.members.filter(user=user).values_list("role", flat=True).first()
            add_member(project, user, options.role or current or Role.ANNOTATOR)
        elif options.role in (None, Role.RESEARCHER):
            # An annotator who only needs a new password link must not gain anything by it.
            user.can_create_projects |= options.role is not None or not user.memberships.exists()
        else:
            raise Problem("The role {role} needs --project.", role=options.role)
        user.save(update_fields=["is_superuser", "can_create_projects"])
        token, link = issue_token(user), link_to(password_path(user))
        text = f"Set the password of {user.username} within three days: {link}\nAPI token: {token}"
        self.result(options, {"user": user.username, "token": token, "password_link": link}, text)
