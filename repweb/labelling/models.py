from django.conf import settings
from django.db import models
from django.db.models import F, Q

from classifier.tasks import Task
from repweb.entities.models import Entity
from repweb.mentions.codes import class_name
from repweb.mentions.search import matching


class Rule(models.Model):
    """Gives a class to the mentions that match. It outranks the model, and yields to a person."""

    class Test(models.TextChoices):
        # The values are the filter's parameters, so a rule can link to its tweets.
        CONTAINS = "q", "contains"
        IS_BY = "author", "is by"

    entity = models.ForeignKey(Entity, models.CASCADE, null=True, blank=True, related_name="+")
    test = models.TextField(choices=Test)
    pattern = models.CharField(max_length=200)
    task = models.TextField(choices=[(task.value, task.value) for task in Task])
    value = models.SmallIntegerField()
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        # The first that matches wins: an entity's own rule, then the newest.
        ordering = [F("entity_id").asc(nulls_last=True), "-pk"]

    @property
    def class_name(self) -> str:
        return class_name(Task(self.task), self.value)

    def condition(self) -> Q:
        about = Q(entity=self.entity_id) if self.entity_id else Q()
        is_by = self.test == self.Test.IS_BY
        return about & (Q(voice=self.pattern) if is_by else matching(self.pattern))

    def parameters(self) -> dict[str, str | int]:
        """The filter that selects the same mentions."""
        return {"entity": self.entity_id or "", self.test: self.pattern}
