import hashlib
import secrets
from typing import TYPE_CHECKING

from django.contrib.auth.models import AbstractUser
from django.db import models

from repweb.entities.models import Entity

if TYPE_CHECKING:
    from django.db.models import QuerySet


class Role(models.IntegerChoices):
    """Each role may do all that the ones below it may."""

    VIEWER = 1, "Viewer"
    ANALYST = 2, "Analyst"
    ADMINISTRATOR = 3, "Administrator"


class User(AbstractUser):
    role = models.SmallIntegerField(choices=Role, default=Role.VIEWER)
    granted = models.ManyToManyField(Entity, blank=True, help_text="What a viewer may see.")

    @property
    def is_analyst(self) -> bool:
        return self.role >= Role.ANALYST

    @property
    def is_administrator(self) -> bool:
        return self.role >= Role.ADMINISTRATOR

    def entities(self) -> QuerySet[Entity]:
        """Every query for a user starts here, so that a viewer sees only what was granted."""
        return (Entity.objects if self.is_analyst else self.granted).defer("context")


class ApiToken(models.Model):
    """Only a digest is kept, so the token is shown once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.TextField(unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    @classmethod
    def issue(cls, user: User, name: str) -> str:
        token = f"rw_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, name=name, digest=_digest(token))
        return token

    @classmethod
    def owner(cls, token: str) -> User | None:
        return User.objects.filter(tokens__digest=_digest(token), is_active=True).first()


class SignInAttempt(models.Model):
    """A recent attempt that has not succeeded."""

    username = models.TextField()
    address = models.TextField()
    at = models.DateTimeField(auto_now_add=True, db_index=True)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
