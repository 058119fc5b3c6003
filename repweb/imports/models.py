"""Uploaded files, and what became of each of their rows."""

from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse

from repweb.entities.models import Entity
from repweb.imports.reading.records import Options
from repweb.mentions.models import Batch, Mention

RECONCILED = ("added", "present", "skipped", "rejected")


class Upload(models.Model):
    """A file and the choices for reading it. It is a draft until it has a batch."""

    id = models.AutoField(primary_key=True)
    batch = models.OneToOneField(Batch, models.CASCADE, null=True, related_name="upload")
    name = models.TextField()
    size = models.BigIntegerField()
    fingerprint = models.TextField(help_text="Equal for two uploads of one file.")
    group = models.UUIDField(default=uuid4, help_text="Shared by files uploaded together.")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    entity_name = models.TextField(blank=True, help_text="The entity of every row, if one is set.")
    choices = models.JSONField(default=dict)
    is_sample = models.BooleanField(default=False, help_text="The built-in sample data.")

    # Committed with each chunk, so that a job that starts again knows where it stopped.
    layout = models.TextField(blank=True)
    added = models.IntegerField(default=0)
    present = models.IntegerField(default=0)
    skipped = models.IntegerField(default=0)
    rejected = models.IntegerField(default=0)
    undated = models.IntegerField(default=0)
    damaged_ids = models.IntegerField(default=0)
    completed_texts = models.IntegerField(default=0)
    labels_applied = models.IntegerField(default=0)
    labels_outdated = models.IntegerField(default=0)
    labels_unread = models.IntegerField(default=0)
    to_classify = models.IntegerField(default=0)
    new_entities = models.ManyToManyField(Entity, related_name="+")
    left_out = models.JSONField(default=dict, help_text="Members and sheets, with the reasons.")
    is_read = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        if self.batch_id:
            return reverse("imports:batch", args=[self.batch_id])
        return reverse("imports:preview", args=[self.pk])

    @property
    def options(self) -> Options:
        return Options(**self.choices)

    @property
    def read(self) -> int:
        return sum(getattr(self, outcome) for outcome in RECONCILED)

    def notes(self) -> list[str]:
        """What the analyst should know beyond the counts of rows."""
        counted = {
            "Labels applied: {}.": self.labels_applied,
            "Labels not applied because they have been corrected since: {}.": self.labels_outdated,
            "Labels that could not be read: {}. Their posts were imported.": self.labels_unread,
            "Posts with no date: {}. They count in totals but not in time charts.": self.undated,
            "Ids damaged by a spreadsheet, with no link to recover them from: {}. These posts "
            "are told apart by their author, time and text.": self.damaged_ids,
            "Posts given a fuller text from another row: {}.": self.completed_texts,
            "New entities: {}.": self.new_entities.count(),
        }
        return [note.format(f"{count:,}") for note, count in counted.items() if count] + [
            f"Left out {name}. {reason}" for name, reason in self.left_out.items()
        ]

    def summary(self) -> dict[str, Any]:
        counts = {outcome: getattr(self, outcome) for outcome in ("read", *RECONCILED)}
        return {"name": self.name, "layout": self.layout, **counts, "notes": self.notes()}


class UploadPart(models.Model):
    """A piece of the file, kept until it is read, so that a worker needs no shared disk."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts", db_index=False)
    number = models.IntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "number"], name="part_once")]


class Problem(models.Model):
    """A row that was set aside, or a label in it that was."""

    class Kind(models.TextChoices):
        REJECTED = "rejected"
        SKIPPED = "skipped"
        LABEL = "label"

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="problems")
    kind = models.TextField(choices=Kind)
    table = models.TextField()
    line = models.IntegerField()
    reason = models.TextField()
    content = models.TextField()


class Holding(models.Model):
    """A further batch that holds a mention, which therefore outlives its first batch."""

    pk = models.CompositePrimaryKey("mention", "batch")
    mention = models.ForeignKey(Mention, models.CASCADE, related_name="holdings", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="holdings")


class Coverage(models.Model):
    """The span of a batch's dated rows for one entity, those already present included."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="coverage", db_index=False)
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="coverage")
    first_at = models.DateTimeField(null=True)
    last_at = models.DateTimeField(null=True)
    posts = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "entity"], name="coverage_once")]


class RememberedChoice(models.Model):
    """What an analyst last chose for files with this header."""

    header_digest = models.TextField(unique=True)
    columns = models.JSONField()
    date_answers = models.JSONField(help_text="Offered again, but never applied unasked.")
