"""Inviting people, and changing what they may do."""

import re
import secrets
from datetime import timedelta

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.db.models import Sum
from django.urls import reverse
from django.utils import timezone

from promptlab.accounts.credentials import owner, revoke_tokens
from promptlab.accounts.models import Role, SignInLink, User, digest_of
from promptlab.common.errors import Refused
from promptlab.common.transactions import write_transaction
from promptlab.core.errors import InputError

INVITATION_LIFETIME = timedelta(days=7)
_NAME = re.compile(r"[\w.@+'-]{1,150}")


def plain_name(typed: str) -> str:
    """Phones and word processors curl an apostrophe as it is typed."""
    return User.normalize_username(typed.strip()).replace("\u2019", "'")


def invite(username: str, role: str, *, by: User) -> tuple[User, str]:
    """A new account, and the path of the one-time link at which its holder chooses a password."""
    _require_admin(by)
    name = plain_name(username)
    if not _NAME.fullmatch(name):
        raise InputError(
            "Use a name or an email address: up to 150 letters, digits and @ . + - _ '"
        )
    person = User(username=name, role=_known(role), password=make_password(None))
    with write_transaction():
        owner()  # so that nobody else takes the owner's name
        if User.objects.filter(username__iexact=name).exists():
            raise InputError(
                f"There is already someone named {name}. Give them a new link, or choose another "
                f"name."
            )
        person.save()
        return person, password_link(person, by=by)


def password_link(person: User, *, by: User) -> str:
    """The path of a one-time link that sets `person`'s password. Earlier links stop working."""
    _require_power_over(person, by)
    if not person.is_active:
        raise InputError(f"{person.username} is deactivated. Activate them first.")
    secret = secrets.token_urlsafe(32)
    with write_transaction():
        SignInLink.objects.filter(user=person).delete()
        expires = timezone.now() + INVITATION_LIFETIME
        SignInLink.objects.create(
            user=person, digest=digest_of(secret), expires=expires, sets_password=True
        )
    return reverse("accounts:join", args=[secret])


def invited_by_link(secret: str) -> User | None:
    links = SignInLink.objects.filter(
        sets_password=True, expires__gt=timezone.now(), user__is_active=True
    )
    link = links.filter(digest=digest_of(secret)).first()
    return link.user if link else None


def set_password(person: User, password: str, *, link_secret: str | None = None) -> None:
    """Ends the person's other sessions, since each session holds a digest of the password."""
    person.set_password(password)  # slow, so it comes before the transaction
    with write_transaction():
        links = SignInLink.objects.filter(user=person)
        # Of two requests that race, only one deletes the row.
        if link_secret is not None and not links.filter(digest=digest_of(link_secret)).delete()[0]:
            raise Refused(
                403, "That link has been used or has expired. Ask an admin for a new one."
            )
        links.delete()
        _save_access(person, "password")


def set_role(person: User, role: str, *, by: User) -> None:
    _require_power_over(person, by)
    person.role = _known(role)
    with write_transaction():
        _save_access(person, "role")


def set_active(person: User, active: bool, *, by: User) -> None:
    """A deactivated person's sessions and tokens end for good. What they made keeps their name."""
    _require_power_over(person, by)
    person.is_active = active
    with write_transaction():
        # On activation too, since a sign-in that was under way may have outrun the deactivation.
        if User.objects.filter(pk=person.pk, is_active=not active).update(is_active=active):
            _save_access(person)
            SignInLink.objects.filter(user=person).delete()
            revoke_tokens(person.tokens.all())
            _end_sessions(person)


def _save_access(person: User, *fields: str) -> None:
    person.access_changed = timezone.now()
    person.save(update_fields=[*fields, "access_changed"])


def _end_sessions(person: User) -> None:
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(person.pk):
            session.delete()


def locked_names() -> set[str]:
    """Names, in lower case, that have failed to sign in too often."""
    recent = AccessAttempt.objects.filter(
        attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME
    )
    totals = recent.values("username").annotate(failures=Sum("failures_since_start"))
    return {
        row["username"] or "" for row in totals.filter(failures__gte=settings.AXES_FAILURE_LIMIT)
    }


def unlock(person: User, *, by: User) -> None:
    _require_admin(by)
    with write_transaction():
        AccessAttempt.objects.filter(username=person.username.lower()).delete()


def _known(role: str) -> str:
    if role not in Role.values:
        raise InputError(f"Choose a role: {', '.join(Role.values)}.")
    return role


def _require_admin(by: User) -> None:
    if not by.is_admin:
        raise Refused(403, "Only an admin manages people.")


def _require_power_over(person: User, by: User) -> None:
    _require_admin(by)
    if person.is_owner:
        raise InputError(
            "The owner is always an active admin, and signs in with: promptlab login-link"
        )
    if person.pk == by.pk:
        raise InputError("You cannot change your own access. Ask another admin.")
