import random
from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest
from django.core.exceptions import BadRequest

from classifier.tasks import Task
from repweb.entities.changes import save_entity
from repweb.jobs.running import run_jobs
from repweb.mentions.codes import Source
from repweb.mentions.copies import copy_key
from repweb.mentions.counts import COUNTED_FIELDS, fold_counts
from repweb.mentions.filters import MentionFilter
from repweb.mentions.labels import save_labels
from repweb.mentions.models import DailyCount, Label, Mention
from tests.support.factories import NOON, make_entity, make_mention


def label(mention, code, user=None):
    return save_labels(Task.POLARITY, [mention.pk], code, origin=Label.Origin.CORRECTION, user=user)


def found(user=None, **parameters):
    return set(MentionFilter(user, parameters).mentions())


def test_a_label_outranks_a_rule_which_outranks_the_model(entity):
    mention = make_mention(entity, polarity="neutral")
    verdict = Mention.objects.values_list("polarity", "polarity_source").get
    label(mention, 2)
    Mention.objects.update(polarity_rule=0, polarity_predicted=1)
    assert verdict() == (2, Source.ANALYST)
    label(mention, None)
    assert verdict() == (0, Source.RULE)
    Mention.objects.update(polarity_rule=None)
    assert verdict() == (1, Source.MODEL)


def test_history_keeps_each_change_and_no_repeat(entity, analyst):
    mention = make_mention(entity)
    assert [label(mention, code, analyst) for code in (2, 2, 0, None)] == [1, 0, 1, 1]
    assert list(mention.labels.order_by("pk").values_list("value", flat=True)) == [2, 0, None]


def test_daily_counts_equal_the_mentions_after_any_changes(entity):
    chance = random.Random(1)
    for _ in range(120):
        stored = list(Mention.objects.all())
        action = (
            chance.choice(["add", "add", "label", "mute", "delete", "fold"]) if stored else "add"
        )
        if action == "add":
            when = chance.choice([None, NOON, NOON + timedelta(1)])
            make_mention(entity, created_at=when, relevance=chance.choice([None, "related"]))
        elif action == "label":
            label(chance.choice(stored), chance.choice([None, 0, 2]))
        elif action == "mute":
            Mention.objects.filter(pk=chance.choice(stored).pk).update(muted=True)
        elif action == "delete":
            chance.choice(stored).delete()
        else:
            fold_counts()
        rows = MentionFilter(None, {}).counts(*COUNTED_FIELDS)
        counted = {tuple(row[field] for field in COUNTED_FIELDS): row["posts"] for row in rows}
        assert counted == Counter(Mention.objects.values_list(*COUNTED_FIELDS))
    fold_counts()
    assert DailyCount.objects.count() == len(counted)


def test_days_and_own_posts_follow_the_entitys_settings(entity):
    late = datetime(2026, 3, 2, 23, 30, tzinfo=UTC)
    mention = make_mention(entity, created_at=late, original_author="Tidewater", is_retweet=True)
    assert (mention.day, mention.voice, mention.is_own) == (date(2026, 3, 2), "tidewater", False)
    entity.time_zone, entity.handles = "Europe/Madrid", ["@TideWater"]
    run_jobs(save_entity(entity))
    assert found(start="2026-03-03", end="2026-03-03", voice="own") == {mention}


def test_a_viewer_is_given_only_granted_entities(entity, viewer):
    mine, other = make_mention(entity), make_mention(make_entity("Other"))
    assert found(viewer) == {mine}
    assert found(viewer, entity=other.entity_id) == set()
    assert MentionFilter(viewer, {}).total() == 1


def test_search_takes_phrases_and_exclusions(entity):
    fees = make_mention(entity, "Hidden fees at the BANK")
    branch = make_mention(entity, "Fees are hidden at this bank branch")
    assert found(q="bank fees") == {fees, branch}
    assert found(q='"hidden fees"') == found(q="bank -branch") == {fees}
    assert found(q="'; DROP TABLE & | !") == set()


@pytest.mark.parametrize("parameters", [{"start": "March"}, {"dimension": "x"}, {"batch": "1e"}])
def test_a_bad_filter_is_refused_by_name(parameters):
    with pytest.raises(BadRequest, match=next(iter(parameters))):
        MentionFilter(None, parameters)


def test_retweets_and_reshortened_links_are_copies():
    assert copy_key("RT @a: Big news  https://t.co/1") == copy_key("big news http://t.co/2")
    assert copy_key("https://t.co/1") != copy_key("https://t.co/2")
