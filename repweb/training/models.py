from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce

from repweb.entities.models import Entity
from repweb.mentions.models import Mention

# `Prediction.version_id` of the shipped model, which has no row.
STARTER = 0


class Embedding(models.Model):
    """What the encoder made of a text about an entity. Copies and retweets share one."""

    pk = models.CompositePrimaryKey("entity_id", "key")
    entity_id = models.IntegerField()
    key = models.BigIntegerField(help_text="The tweet's `copy_key`.")
    stamp = models.BigIntegerField(help_text="A digest of the encoder and the entity's names.")
    vector = models.BinaryField()


class ContextSource(models.Model):
    """What `Entity.context` was computed from, to tell when it is out of date."""

    entity = models.OneToOneField(Entity, models.CASCADE, primary_key=True, related_name="+")
    profile = models.TextField(help_text="A digest.")
    tools = models.TextField(help_text="The encoder's and Wikipedia's versions.")
    mention_count = models.IntegerField()
    sample = ArrayField(models.BigIntegerField(), help_text="Random mentions of distinct texts.")


class Trigger(models.TextChoices):
    REQUEST = "request", "On request"
    LABELS = "labels", "After new labels"
    WIKIPEDIA = "wikipedia", "After a Wikipedia load"
    ENTITY = "entity", "After an entity changed"
    ERASURE = "erasure", "After an erasure"
    REBUILD = "rebuild", "Rebuilt from the labels"


class VersionManager(models.Manager["ModelVersion"]):
    def get_queryset(self) -> models.QuerySet[ModelVersion]:
        versions = super().get_queryset().defer("weights", "fitted_keys")
        return versions.annotate(is_kept=Q(weights__isnull=False))


class ModelVersion(models.Model):
    """One training's result.

    The real entities share one live version, and the sample's share another. A version
    trained for one entity stands in for the shared one until that is next replaced.
    """

    id = models.AutoField(primary_key=True)
    is_sample = models.BooleanField(default=False)
    entity = models.ForeignKey(Entity, models.CASCADE, null=True, related_name="+")
    is_live = models.BooleanField(default=False)
    held_back = models.BooleanField(default=False, help_text="It failed on the audit labels.")

    named_methods = models.JSONField(default=dict, help_text="See `methods.NamedMethods`.")
    fitted_methods = ArrayField(models.TextField(), default=list, help_text="Those of the papers.")
    label_counts = models.JSONField(default=dict, help_text="By task.")
    last_label_id = models.BigIntegerField(default=0)
    index_version = models.TextField(blank=True)
    fingerprint = models.TextField(help_text="Equal for two trainings on the same inputs.")
    weights = models.BinaryField(null=True, help_text="None once the version is too old to keep.")
    fitted_keys = models.BinaryField(default=b"", help_text="The labelled texts' `copy_key`s.")

    scores = models.JSONField(null=True, help_text="By task; None until cross-validated.")
    comparison = models.JSONField(default=list, help_text="With the live one, on audit labels.")
    changed = models.IntegerField(default=0, help_text="Mentions it changed on going live.")
    seconds = models.FloatField(default=0)

    trigger = models.TextField(choices=Trigger)
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = VersionManager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                "is_sample", Coalesce("entity", 0), condition=Q(is_live=True), name="one_live_model"
            )
        ]

    def __str__(self) -> str:
        return f"Version {self.pk}"

    @property
    def label_count(self) -> int:
        return sum(self.label_counts.values())


class AuditDraw(models.Model):
    """A mention that chance, and nobody's choice, put before an analyst."""

    mention = models.OneToOneField(Mention, models.CASCADE, primary_key=True, related_name="draw")
    rank = models.BigIntegerField(help_text="Its place in the random order.")
    ceiling = models.BigIntegerField(help_text="The newest mention that could have been drawn.")
    action = models.UUIDField(null=True, db_index=True, help_text="Set once answered or skipped.")
    answers = models.JSONField(default=dict, help_text="A class by task; empty if skipped.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
