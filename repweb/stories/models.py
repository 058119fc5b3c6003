from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse

from repweb.entities.models import Entity

FEWEST_POSTS = 3  # a smaller story is neither named nor listed


class Story(models.Model):
    """Mentions of one entity that say the same thing. They point here by `Mention.story_id`."""

    id = models.AutoField(primary_key=True)
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="stories", db_index=False)
    name = models.CharField(max_length=120, blank=True, help_text="Given by an analyst.")
    muted = models.BooleanField(default=False)
    is_kept = models.BooleanField(default=False, help_text="It never becomes part of another.")

    # For grouping. An empty sketch has to be made again from the mentions.
    sketch = models.BinaryField(default=b"")
    texts = models.IntegerField(default=0)
    posts = models.IntegerField(default=0)
    last_at = models.DateTimeField()

    # Taken from the mentions, again whenever the story has grown by half or lost one.
    suggested_name = models.TextField(blank=True)
    named_from = models.BigIntegerField(null=True, help_text="The mention that has those words.")
    typical_ids = ArrayField(models.BigIntegerField(), default=list)
    described_posts = models.IntegerField(default=0)
    is_stale = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["entity", "last_at"], name="story_time"),
            models.Index(fields=["entity", "-texts"], name="story_size"),
            models.Index(fields=["entity"], condition=Q(is_kept=True), name="story_kept"),
            models.Index(fields=["entity"], condition=Q(is_stale=True), name="story_stale"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("stories:story", args=[self.pk])

    @property
    def title(self) -> str:
        return self.name or self.suggested_name or "Unnamed story"


class Backdrop(models.Model):
    """What is usual in an entity's posts. Whoever changes the entity's stories locks this row."""

    entity = models.OneToOneField(Entity, models.CASCADE, primary_key=True, related_name="+")
    encoder = models.TextField(blank=True, help_text="The version that made the sketches.")
    totals = models.BinaryField(default=b"")

    @classmethod
    def lock(cls, entity_id: int) -> Backdrop:
        return cls.objects.select_for_update().get_or_create(entity_id=entity_id)[0]


class MutedAuthor(models.Model):
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="muted_authors")
    author = models.CharField(max_length=200, help_text="As in `Mention.voice`.")

    class Meta:
        ordering = ["author"]
        constraints = [models.UniqueConstraint(fields=["entity", "author"], name="muted_once")]
