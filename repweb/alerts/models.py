from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse

from classifier.tasks import NEGATIVE, NO_DIMENSION, Task
from repweb.alerts.detection import Kind
from repweb.dashboards.periods import Period
from repweb.dashboards.scope import DEFAULT_SCOPE, address
from repweb.entities.models import Entity
from repweb.mentions.codes import class_name, class_slug
from repweb.stories.models import Story


class Channel(models.TextChoices):
    EMAIL = "email", "E-mail"
    WEBHOOK = "webhook", "Webhook"


class Alert(models.Model):
    """One event; see `detection.Event`. It holds figures, and no text of any post."""

    id = models.AutoField(primary_key=True)
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="alerts")
    kind = models.TextField(choices=[(kind.value, kind.value) for kind in Kind])
    dimension = models.SmallIntegerField(null=True)
    story = models.ForeignKey(Story, models.SET_NULL, null=True, related_name="alerts")
    start = models.DateField()
    end = models.DateField()
    peak = models.DateField()
    negative = models.IntegerField()
    posts = models.IntegerField()
    usual = models.FloatField(null=True)

    is_current = models.BooleanField(default=True, help_text="Within the entity's newest weeks.")
    # The row stays, so that an event that comes back after unmuting is not announced twice.
    is_withdrawn = models.BooleanField(default=False, help_text="The posts no longer show it.")
    is_announced = models.BooleanField(default=False)
    unsent = ArrayField(models.TextField(choices=Channel), default=list)
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)

    def get_absolute_url(self) -> str:
        return reverse("alerts:alert", args=[self.pk])

    @property
    def dates(self) -> Period:
        return Period(self.start, self.end)

    @property
    def dimension_name(self) -> str:
        return class_name(Task.DIMENSION, self.dimension)

    @property
    def headline(self) -> str:
        if self.kind == Kind.LEVEL:
            return "Sentiment stays negative"
        subject = "New negative story" if self.kind == Kind.STORY else "Rise of negative posts"
        dimension = self.dimension_name
        return subject if dimension in ("", NO_DIMENSION) else f"{subject} in {dimension}"

    @property
    def detail(self) -> str:
        which = {Kind.SPIKE: " and in this dimension", Kind.STORY: " and in this story"}
        if self.dimension_name == NO_DIMENSION:
            which[Kind.SPIKE] = " and in no dimension"
        share = f"{self.negative / self.posts:.0%}"
        usual = "" if self.usual is None else f", against {self.usual:.0%} before"
        peak = f" The peak was on {Period(self.peak, self.peak)}." if self.start < self.end else ""
        return (
            f"{self.negative:,} of {self.posts:,} posts ({share}) were negative"
            f"{which.get(Kind(self.kind), '')}{usual}.{peak}"
        )

    @property
    def tweets_link(self) -> str:
        """To the posts that `negative` counts."""
        parameters = {**DEFAULT_SCOPE, **self.dates.parameters, "polarity": NEGATIVE}
        if self.kind == Kind.SPIKE:
            parameters["dimension"] = class_slug(self.dimension_name)
        elif self.kind == Kind.STORY:
            parameters["story"] = str(self.story_id or 0)
        return address(reverse("labelling:entity_tweets", args=[self.entity_id]), parameters)

    @property
    def story_link(self) -> str:
        return address(self.story.get_absolute_url(), self.dates.parameters) if self.story else ""


class Check(models.Model):
    """Lets an entity whose figures have not moved be skipped."""

    entity = models.OneToOneField(Entity, models.CASCADE, primary_key=True, related_name="+")
    fingerprint = models.TextField()


class Delivery(models.Model):
    """Where alerts are sent. There is at most one row."""

    class Security(models.TextChoices):
        STARTTLS = "starttls", "STARTTLS (usually port 587)"
        TLS = "tls", "TLS (usually port 465)"
        NONE = "none", "None"

    recipients = ArrayField(models.EmailField(), default=list, blank=True)
    sender = models.EmailField(blank=True)
    smtp_host = models.CharField(max_length=253, blank=True)
    smtp_port = models.PositiveIntegerField(default=587)
    smtp_security = models.CharField(max_length=10, choices=Security, default=Security.STARTTLS)
    smtp_user = models.CharField(max_length=200, blank=True)
    smtp_password = models.CharField(max_length=500, blank=True)
    webhook_url = models.CharField(max_length=2000, blank=True)
    site_url = models.TextField(blank=True, help_text="For links, if no public address is set.")
    errors = models.JSONField(default=dict, help_text="By channel: why its last message failed.")

    @classmethod
    def current(cls) -> Delivery:
        return cls.objects.first() or cls(pk=1)

    @property
    def channels(self) -> list[Channel]:
        targets = {Channel.EMAIL: self.recipients, Channel.WEBHOOK: self.webhook_url}
        return [channel for channel, target in targets.items() if target]
