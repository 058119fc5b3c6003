from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse

from repweb.accounts.models import User
from repweb.entities.models import Entity
from repweb.mentions.models import Mention


class Report(models.Model):
    """Written once by its job, and never changed: retraining moves past figures."""

    id = models.AutoField(primary_key=True)
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="reports")
    parameters = models.JSONField(default=dict, help_text="As in the dashboard's address.")
    with_competitors = models.BooleanField(default=True)
    commentary = models.TextField(blank=True)
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    entity_ids = ArrayField(models.IntegerField(), null=True, help_text="All that it names.")
    period = models.TextField(blank=True)
    model_version = models.TextField(blank=True)
    # Both hold the keys of quotes in place of any words from posts.
    html = models.TextField(blank=True)
    tables = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("reports:report", args=[self.pk])

    @property
    def is_ready(self) -> bool:
        return self.entity_ids is not None

    @classmethod
    def readable_by(cls, user: User) -> models.QuerySet[Report]:
        """A viewer needs a grant for every entity in a report."""
        if user.is_analyst:
            return cls.objects.all()
        granted = list(user.entities().values_list("pk", flat=True))
        return cls.objects.filter(entity__in=granted, entity_ids__contained_by=granted)


class Quote(models.Model):
    """Words that a report took from a post. They go when the post is erased."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="quotes")
    key = models.TextField()
    mention = models.ForeignKey(Mention, models.CASCADE, related_name="+")
    text = models.TextField()
