from uuid import uuid4

import pytest
from django.db import connection
from django.template import Context, Template

from classifier.tasks import Task
from repweb.errors import UserError
from repweb.labelling.actions import label_mentions, label_selection, undo
from repweb.labelling.audit import answer_audit, draw_for_audit
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Batch, Label, Mention, Tweet
from repweb.mentions.store import add_mentions
from repweb.training.accuracy import MIN_AUDITED, audited_accuracy

PRODUCTS = "Products & Services"


def store(entity, truths):
    """Mentions that the model takes for related and about products. The text is the truth."""
    tweets = Tweet.objects.bulk_create(
        Tweet(key=uuid4(), text=truth, copy_key=number) for number, truth in enumerate(truths)
    )
    batch = Batch.objects.create(name="test.csv")
    ids = add_mentions(batch.pk, [tweet.pk for tweet in tweets], [entity.pk] * len(tweets))
    Mention.objects.filter(pk__in=ids).update(**{f"{task}_predicted": 0 for task in Task})
    return ids


def audit(entity, count):
    actions = []
    for mention in Mention.objects.filter(pk__in=draw_for_audit(entity, limit=count)):
        truth = mention.tweet.text
        labels = ("unrelated",) if truth == "unrelated" else ("related", truth, "positive")
        actions.append(answer_audit(None, mention.pk, dict(zip(Task, labels, strict=False))))
    return actions


@pytest.fixture
def everything(entity):
    return MentionFilter(None, {"entity": entity.pk})


@pytest.fixture(autouse=True)
def same_ids_each_run(db):
    """The random order is a hash of the id."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT setval(pg_get_serial_sequence('mentions_mention', 'id'), 1000000)")


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_the_audit_corrects_the_shares_and_measures_the_accuracy(entity, everything, viewer):
    store(entity, [PRODUCTS] * 1000 + ["Governance"] * 600 + ["unrelated"] * 400)
    audit(entity, 150)
    report = audited_accuracy(everything.where(relevance="related", dimension="innovation"))
    assert (report.audited, report.covered, report.uncovered) == (150, 2000, 0)
    assert report.counted_shares["Governance"] < 0.05
    assert covers(report.shares["Governance"], 600 / 1600)
    assert report.shares["Governance"].high - report.shares["Governance"].low < 0.2
    assert sum(share.value for share in report.shares.values()) == pytest.approx(1)
    assert covers(report.accuracy[Task.RELEVANCE], 0.8)
    assert covers(report.accuracy[Task.DIMENSION], 1000 / 1600)
    assert report.accuracy[Task.POLARITY].value == 1
    card = Template("{% load learning %}{% audit_card selection %}")
    html = card.render(Context({"selection": MentionFilter(viewer, everything.parameters)}))
    assert "From 150 tweets drawn at random" in html
    assert "Audit more" not in html
    assert "Too few" not in html
    html = card.render(Context({"selection": everything.where(language="fr")}))
    assert "Too few" in html and "From 150 tweets" in html


def test_chosen_labels_are_no_sample(entity, everything):
    ids = store(entity, ["Governance"] * 100)
    for origin in (Label.Origin.CORRECTION, Label.Origin.REVIEW, Label.Origin.FILE):
        label_mentions(None, ids[:50], {Task.DIMENSION: "Workplace"}, origin=origin)
    assert audited_accuracy(everything) is None
    with pytest.raises(UserError, match="not drawn"):
        answer_audit(None, ids[-1], {Task.RELEVANCE: "unrelated"})
    assert not Label.objects.filter(origin=Label.Origin.AUDIT).exists()


def test_errors_that_were_corrected_are_not_corrected_twice(entity, everything):
    ids = store(entity, [PRODUCTS] * 300 + ["Governance"] * 100)
    label_mentions(None, ids[300:], {Task.DIMENSION: "Governance"})
    audit(entity, 60)
    report = audited_accuracy(everything)
    assert report.shares["Governance"].value == pytest.approx(0.25)
    assert report.accuracy[Task.DIMENSION].value < 0.9


def test_a_bulk_label_that_was_undone_leaves_the_figures_as_they_were(entity, everything):
    store(entity, [PRODUCTS, "Governance"] * 100)
    audit(entity, 40)
    before = audited_accuracy(everything)
    undo(None, label_selection(None, everything, {Task.DIMENSION: "Workplace"}).id)
    assert audited_accuracy(everything) == before


def test_an_audit_says_nothing_of_a_later_upload_until_that_is_drawn_from(entity, everything):
    store(entity, [PRODUCTS] * 200)
    audit(entity, 100)
    store(entity, ["Governance"] * 1800)
    audit(entity, 3)
    report = audited_accuracy(everything)
    assert (report.audited, report.covered, report.uncovered) == (100, 200, 1800)
    assert report.shares["Governance"].value == 0
    audit(entity, 40)
    report = audited_accuracy(everything)
    assert report.uncovered == 0
    assert covers(report.shares["Governance"], 0.9)


def test_an_undone_answer_is_asked_again_and_a_skipped_one_is_counted(entity, everything):
    store(entity, [PRODUCTS] * 100)
    action = audit(entity, MIN_AUDITED)[0]
    mention_id = Label.objects.filter(action=action.id)[0].mention_id
    undo(None, action.id)
    assert audited_accuracy(everything) is None
    assert draw_for_audit(entity, limit=1) == [mention_id]
    answer_audit(None, mention_id, {})
    audit(entity, 1)
    assert audited_accuracy(everything).skipped == 1
