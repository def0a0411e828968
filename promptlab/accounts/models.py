import hashlib
from typing import Any, ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    """In rising order: each role can do all that those before it can."""

    VIEWER = "viewer"
    MEMBER = "member"
    EDITOR = "editor"
    ADMIN = "admin"


class People(UserManager["User"]):
    def create_superuser(self, *args: Any, **fields: Any) -> "User":
        """Roles decide access, so `manage.py createsuperuser` has to make an admin."""
        fields.setdefault("role", Role.ADMIN)
        return super().create_superuser(*args, **fields)


class User(AbstractUser):
    role = models.CharField(max_length=10, choices=Role.choices, default=Role.MEMBER)
    is_owner = models.BooleanField(default=False, editable=False)
    # When the password, role or activity last changed. A restore keeps the later side's.
    access_changed = models.DateTimeField(null=True, editable=False)

    objects: ClassVar[People] = People()

    class Meta:
        constraints = [
            models.UniqueConstraint("is_owner", condition=models.Q(is_owner=True), name="one_owner")
        ]

    def has_role(self, role: Role) -> bool:
        return self.is_active and Role.values.index(self.role) >= Role.values.index(role)

    @property
    def is_member(self) -> bool:
        return self.has_role(Role.MEMBER)

    @property
    def is_editor(self) -> bool:
        return self.has_role(Role.EDITOR)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


def digest_of(secret: str) -> str:
    """Secrets here are long and random, so a fast hash is as safe as a slow one."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class ApiToken(models.Model):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    send_only = models.BooleanField(
        default=False, help_text="Can send data, but cannot read what is stored."
    )
    created = models.DateTimeField(default=timezone.now, editable=False)
    last_used = models.DateTimeField(null=True, blank=True, editable=False)
    revoked = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    """A one-time link. With no user it is the owner's, whose account it creates if need be."""

    user = models.ForeignKey(User, null=True, blank=True, on_delete=models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()
    sets_password = models.BooleanField(default=False)  # an invitation, or a reset

    def __str__(self) -> str:
        return f"Sign-in link for {self.user or 'the owner'}"
