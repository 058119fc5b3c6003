from zoneinfo import ZoneInfo

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from classifier.posts import EntityProfile


class Entity(models.Model):
    """A company, or anything else whose reputation is followed."""

    id = models.AutoField(primary_key=True)
    name = models.CharField(max_length=200)
    full_name = models.CharField(max_length=300, blank=True)
    aliases = ArrayField(models.CharField(max_length=200), default=list, blank=True)
    # Lower case, without the @.
    handles = ArrayField(models.CharField(max_length=200), default=list, blank=True)
    domain = models.CharField(max_length=100, blank=True)
    description = models.TextField(max_length=2000, blank=True)
    wikipedia = models.CharField(max_length=300, blank=True)
    # None until an analyst ticks some; the suggested ones are used until then.
    parent_categories = ArrayField(models.TextField(), null=True, blank=True)
    # What the classifier has worked out about the entity; see `EntityProfile.context`.
    context = models.BinaryField(default=b"")
    time_zone = models.CharField(max_length=64, default="UTC")
    competitors = models.ManyToManyField("self", symmetrical=False, blank=True)
    is_sample = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = [Lower("name")]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="entity_name_unique",
                violation_error_message="An entity with this name exists already.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dashboards:entity", args=[self.pk])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def profile(self, *, with_context: bool = True) -> EntityProfile:
        """The context is large, often not loaded, and needed only to predict relevance."""
        parents = self.parent_categories
        return EntityProfile(
            name=self.name,
            full_name=self.full_name,
            aliases=tuple(self.aliases),
            handles=tuple(self.handles),
            domain=self.domain,
            description=self.description,
            wikipedia=self.wikipedia,
            parent_categories=None if parents is None else tuple(parents),
            context=bytes(self.context) if with_context else b"",
        )
