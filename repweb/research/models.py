from django.conf import settings
from django.db import models


class CategoryChoice(models.Model):
    """An analyst's pin or ban. It names the category by title, so it outlives the index."""

    title = models.CharField(max_length=300)
    is_pinned = models.BooleanField(help_text="Otherwise banned.")
    is_sample = models.BooleanField(default=False, help_text="Made on the sample, and only for it.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["title"]
        constraints = [
            models.UniqueConstraint(fields=["title", "is_sample"], name="one_choice_a_category")
        ]
