from django.conf import settings
from django.db import models
from django.db.models import F, Q


class JobCancelled(Exception):
    """Raised inside a handler whose job has been ended from outside."""


class Job(models.Model):
    """A piece of background work. These rows are the truth; the broker only wakes workers."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"  # its own handler is done, and its steps are not
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    RUNNABLE = (State.QUEUED, State.RUNNING)
    OPEN = (*RUNNABLE, State.WAITING)

    id = models.AutoField(primary_key=True)  # 32 bits, to fit an advisory lock's key
    kind = models.TextField()
    title = models.TextField(blank=True)
    arguments = models.JSONField(default=dict)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="steps")
    # Lowest first. Steps count up from 1, so a small job's overtake the rest of a huge one's.
    turn = models.IntegerField(default=0)
    is_last = models.BooleanField(default=False, help_text="A step that waits for the others.")
    serial = models.TextField(blank=True, help_text="Jobs that share this run one at a time.")
    state = models.TextField(choices=State, default=State.QUEUED)
    attempts = models.SmallIntegerField(default=0)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    message = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["turn", "id"],
                condition=Q(state__in=["queued", "running"]),
                name="job_runnable",
            )
        ]

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def root_id(self) -> int:
        return self.parent_id or self.pk

    @property
    def percent(self) -> int | None:
        """None while the amount of work is unknown."""
        if self.state == self.State.DONE:
            return 100
        return min(99, 100 * self.done // self.total) if self.total else None

    def report(
        self,
        message: str | None = None,
        *,
        done: int | None = None,
        total: int | None = None,
        advance: int = 0,
    ) -> None:
        """Moves the progress bar of this job, or of its parent; raises if either was ended.

        Call it outside a transaction, or as the last thing in one: it locks the row.
        """
        changes = {"message": message, "total": total, "done": done}
        fields: dict[str, object] = {k: value for k, value in changes.items() if value is not None}
        fields.setdefault("done", F("done") + advance)
        if not Job.objects.filter(pk=self.root_id, state__in=self.OPEN).update(**fields):
            raise JobCancelled
