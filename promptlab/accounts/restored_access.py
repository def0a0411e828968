"""A restore brings data back, but never access that has been taken away.

The restored database gets all that either side knows of access, so a second restore cannot revive
what the first one would have forgotten.
"""

from datetime import datetime

from django.contrib.sessions.models import Session
from django.db import connection, transaction

from promptlab.accounts.models import ApiToken, SignInLink, User

_IDENTITY = ("username", "date_joined", "last_login", "is_owner")
_ACCESS = ("password", "role", "is_active")


def keep_todays_access(backup: str) -> bool:
    """Write today's people and tokens into the database whose alias is `backup`.

    False if it is another installation's, or there is nobody today. It then stays as it is.
    """
    # Another installation may have a namesake, but not one who joined at the same moment.
    today, then = (
        set(people.values_list("username", "date_joined"))
        for people in (User.objects, User.objects.using(backup))
    )
    if not today or (then and then.isdisjoint(today)):
        return False
    changed = _dates_of_access()
    with transaction.atomic(backup):
        for now in User.objects.only(*_IDENTITY, *_ACCESS):  # today's schema may be older
            _keep_tokens(now, _keep_person(now, changed.get(now.pk), backup), backup)
        # These are deleted when they end, so those that are gone today have ended.
        for model, key in ((Session, "session_key"), (SignInLink, "digest")):
            rows = model._default_manager
            live = set(rows.values_list(key, flat=True))
            for ended in set(rows.using(backup).values_list(key, flat=True)) - live:
                rows.using(backup).filter(**{key: ended}).delete()
    return True


def _dates_of_access() -> dict[int, datetime | None]:
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, User._meta.db_table)
    if all(column.name != "access_changed" for column in columns):
        return {}
    return dict(User.objects.values_list("pk", "access_changed"))


def _keep_person(now: User, changed: datetime | None, backup: str) -> User:
    people = User.objects.using(backup)
    namesakes = people.filter(username__iexact=now.username)
    person = people.filter(username=now.username).first() or namesakes.first()
    if person is None:
        person = User(**{field: getattr(now, field) for field in _IDENTITY})
    elif _knows_better(person, changed, now.date_joined):
        return person
    for field in _ACCESS:
        setattr(person, field, getattr(now, field))
    person.access_changed = changed
    person.save(using=backup)
    return person


def _knows_better(backed_up: User, changed: datetime | None, joined: datetime) -> bool:
    """Today's database may itself have come from a backup that is older than this one."""
    if backed_up.access_changed:
        return backed_up.access_changed > (changed or joined)
    # The first release dated no change. Keeping someone out is the mistake that an admin notices.
    return changed is None and not backed_up.is_active


def _keep_tokens(now: User, person: User, backup: str) -> None:
    tokens = ApiToken.objects.using(backup)
    for token in now.tokens.values("digest", "name", "send_only", "created", "revoked"):
        tokens.get_or_create(digest=token["digest"], defaults={**token, "user_id": person.pk})
        tokens.filter(digest=token["digest"], revoked=None).update(revoked=token["revoked"])
