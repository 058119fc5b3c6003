"""Tweets, the entities they mention, and what is known of each mention."""

from django.conf import settings
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.db.models import Case, F, Func, Q, When
from django.db.models.functions import Coalesce
from django.urls import reverse

from classifier.posts import Post
from classifier.tasks import Task
from repweb.entities.models import Entity
from repweb.mentions.codes import Source, class_name


class Batch(models.Model):
    """One upload."""

    id = models.AutoField(primary_key=True)
    name = models.TextField()
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")
    is_partial = models.BooleanField(
        default=False, help_text="It holds only a sample of what was posted on its dates."
    )
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Tweet(models.Model):
    """A post, stored once however many entities it mentions."""

    key = models.UUIDField(unique=True, help_text="Equal for the same post in any two files.")
    tweet_id = models.TextField(blank=True, help_text="As supplied, or recovered from the link.")
    created_at = models.DateTimeField(null=True)
    author = models.TextField(blank=True)
    original_author = models.TextField(blank=True, help_text="Set for a retweet.")
    is_retweet = models.BooleanField(default=False)
    text = models.TextField()
    copy_key = models.BigIntegerField(help_text="Equal for copies and retweets of one text.")
    language = models.TextField(blank=True)
    link = models.TextField(blank=True)
    urls = models.TextField(blank=True, help_text="Links in the text, separated by spaces.")
    followers = models.IntegerField(null=True)
    likes = models.IntegerField(null=True)
    reposts = models.IntegerField(null=True)


def _verdict(task: Task) -> models.GeneratedField:
    """A person outranks a rule, which outranks the model, whatever order they write in."""
    return models.GeneratedField(
        expression=Coalesce(f"{task}_label", f"{task}_rule", f"{task}_predicted"),
        output_field=models.SmallIntegerField(null=True),
        db_persist=True,
    )


def _source(task: Task) -> models.GeneratedField:
    columns = {"label": Source.ANALYST, "rule": Source.RULE, "predicted": Source.MODEL}
    return models.GeneratedField(
        expression=Case(
            *(
                When(**{f"{task}_{column}__isnull": False}, then=int(source))
                for column, source in columns.items()
            )
        ),
        output_field=models.SmallIntegerField(null=True),
        db_persist=True,
    )


# A post with no author is an account of its own.
POSTER = Coalesce("account", "id", output_field=models.BigIntegerField())
# Followers divided by a fixed random number in (0, 1] for each account. The highest ranks are a
# sample of the accounts in proportion to their followers.
AUDIENCE_RANK = F("followers") / Func(
    POSTER,
    template="(((hashint8(%(expressions)s) & 1048575) + 1)::float8 / 1048576)",
    output_field=models.FloatField(),
)


class Mention(models.Model):
    """One tweet about one entity.

    The row is narrow and repeats what filters need of the tweet, so that a
    million of them can be counted and listed without a join. Classes are stored
    as codes; see `repweb.mentions.codes`.
    """

    entity = models.ForeignKey(Entity, models.CASCADE, related_name="mentions", db_index=False)
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="mentions", db_index=False)
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="mentions")
    # No column: it lets a search join the words without the tweet between them.
    search = models.ForeignObject(
        "SearchEntry", models.DO_NOTHING, ["tweet"], ["tweet"], null=True, related_name="+"
    )

    # Derived from the tweet and the entity by `repweb.mentions.store`.
    created_at = models.DateTimeField(null=True)
    day = models.DateField(null=True, help_text="In the entity's time zone.")
    copy_key = models.BigIntegerField()
    language = models.TextField(blank=True)
    voice = models.TextField(blank=True, help_text="The author; for a retweet, the original's.")
    is_retweet = models.BooleanField()
    is_own = models.BooleanField(help_text="By the entity itself, or a retweet of that.")
    account = models.BigIntegerField(null=True, help_text="A hash of who posted or retweeted it.")
    followers = models.IntegerField(null=True, help_text="That account's.")

    story_id = models.IntegerField(null=True)
    muted = models.BooleanField(db_default=False)

    # The newest `Label`, the winning rule and the live model's answer.
    relevance_label = models.SmallIntegerField(null=True)
    relevance_rule = models.SmallIntegerField(null=True)
    relevance_predicted = models.SmallIntegerField(null=True)
    relevance = _verdict(Task.RELEVANCE)
    relevance_source = _source(Task.RELEVANCE)
    dimension_label = models.SmallIntegerField(null=True)
    dimension_rule = models.SmallIntegerField(null=True)
    dimension_predicted = models.SmallIntegerField(null=True)
    dimension = _verdict(Task.DIMENSION)
    dimension_source = _source(Task.DIMENSION)
    polarity_label = models.SmallIntegerField(null=True)
    polarity_rule = models.SmallIntegerField(null=True)
    polarity_predicted = models.SmallIntegerField(null=True)
    polarity = _verdict(Task.POLARITY)
    polarity_source = _source(Task.POLARITY)

    NEWEST_FIRST = (F("created_at").desc(nulls_last=True), F("id").desc())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tweet", "entity"], name="mention_once")]
        indexes = [
            models.Index(
                "entity",
                F("created_at").desc(nulls_last=True),
                F("id").desc(),
                name="mention_newest",
            ),
            models.Index(
                "entity", AUDIENCE_RANK, condition=Q(followers__gt=0), name="mention_audience"
            ),
            models.Index(
                F("created_at").desc(nulls_last=True), F("id").desc(), name="mention_newest_of_all"
            ),
            models.Index(fields=["copy_key"], name="mention_copies"),
            models.Index(fields=["entity", "voice"], name="mention_voice"),
            # Storing a file touches none of these: they hold only related, or grouped, mentions.
            models.Index(
                fields=["story_id", "day"],
                # What dashboards filter by, so that stories are counted from the index alone.
                include=["entity", "created_at", "is_own", "muted", *(task.value for task in Task)],
                condition=Q(story_id__isnull=False),
                name="mention_story_counts",
            ),
            models.Index(
                fields=["entity", "created_at"],
                condition=Q(story_id__isnull=True, relevance=0),
                name="mention_ungrouped",
            ),
            models.Index(
                fields=["entity", "copy_key"],
                condition=Q(story_id__isnull=False),
                name="mention_grouped_copies",
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("labelling:tweet", args=[self.pk])

    def verdict(self, task: Task) -> str:
        """The class that counts, or an empty string before the mention is classified."""
        return class_name(task, getattr(self, task))

    def post(self) -> Post:
        tweet = self.tweet
        return Post(self.entity.profile(), tweet.text, tweet.author, tweet.language, tweet.urls)


class Prediction(models.Model):
    """How sure the model was of a mention's `*_predicted` classes.

    Kept apart so that re-scoring rewrites a mention, and its indexes, only if a class changes.
    """

    mention = models.OneToOneField(Mention, models.CASCADE, primary_key=True)
    version_id = models.IntegerField(help_text="The model version.")
    relevance_confidence = models.FloatField()
    dimension_confidence = models.FloatField()
    polarity_confidence = models.FloatField()


class Label(models.Model):
    """A person's verdict. Rows are only ever added; the newest for a mention and task counts."""

    class Origin(models.TextChoices):
        CORRECTION = "correction"
        REVIEW = "review"
        AUDIT = "audit"  # the only random sample
        BULK = "bulk"
        FILE = "file"
        UNDO = "undo"

    mention = models.ForeignKey(Mention, models.CASCADE, related_name="labels")
    task = models.TextField(choices=[(task.value, task.value) for task in Task])
    value = models.SmallIntegerField(null=True, help_text="None withdraws the label.")
    predicted = models.SmallIntegerField(null=True, help_text="What the model said at the time.")
    origin = models.TextField(choices=Origin)
    action = models.UUIDField(db_index=True, help_text="Shared by labels that are undone together.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)


class SearchEntry(models.Model):
    """A tweet's words. Filled in with the predictions, to keep storing a file fast."""

    tweet = models.OneToOneField(Tweet, models.CASCADE, primary_key=True, related_name="search")
    words = SearchVectorField()

    class Meta:
        indexes = [GinIndex(fields=["words"], name="search_words")]


class DailyCount(models.Model):
    """How many mentions share these values. Always read it with `Sum("posts")`.

    Triggers on `Mention` append each change as a row, so the sums are right in
    every transaction and writers never wait for each other. `fold_counts` later
    merges those rows into one for each `cell`.
    """

    entity_id = models.IntegerField()
    day = models.DateField(null=True)
    batch_id = models.IntegerField()
    language = models.TextField()
    is_retweet = models.BooleanField()
    is_own = models.BooleanField()
    muted = models.BooleanField()
    relevance = models.SmallIntegerField(null=True)
    dimension = models.SmallIntegerField(null=True)
    polarity = models.SmallIntegerField(null=True)
    posts = models.IntegerField()
    cell = models.UUIDField(null=True, unique=True)

    class Meta:
        indexes = [models.Index(fields=["entity_id", "day"], name="count_entity_day")]
