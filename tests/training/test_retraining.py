from pathlib import Path

import pytest
from django.db import OperationalError
from django.urls import reverse

import repweb.sample
from classifier.tasks import Task
from repweb.entities.changes import save_entity
from repweb.errors import UserError
from repweb.imports.erasing import erase_tweet
from repweb.jobs.models import Job
from repweb.jobs.queue import job_finished
from repweb.jobs.running import run_jobs
from repweb.labelling.actions import label_mentions, label_selection, undo
from repweb.labelling.audit import answer_audit, draw_for_audit
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Mention
from repweb.training import examples, live, switching
from repweb.training.examples import labelled_examples
from repweb.training.live import live_version, methods_for
from repweb.training.models import ModelVersion, Trigger
from repweb.training.requests import BATCH_OF_LABELS, start_retraining, start_rollback
from repweb.training.scoring import classify_text
from repweb.wikipedia.sample import load_sample_graph
from tests.support.factories import make_entity, make_mention
from tests.training.posts import (
    BIRDS,
    SERVICE,
    dimensions,
    finish,
    retrain,
    scored_by,
    teach,
    upload,
)

SAMPLE = Path(repweb.sample.__file__).parent / "data"


def audit(entity, ids, dimension):
    draw_for_audit(entity, limit=1000)
    for pk in ids:
        labels = dict(zip(Task, ("related", dimension, "neutral"), strict=True))
        answer_audit(None, pk, labels)


def test_labels_teach_the_model_about_other_tweets(entity, stored):
    before = dict(zip(stored, dimensions(stored), strict=True))
    teach(stored[:20])
    teach(stored[-5:], "Products & Services")
    assert retrain().result == f"{live_version(entity)} is live, with 25 labels."
    version = ModelVersion.objects.get()
    assert dimensions(stored[20:30]) == ["Workplace"] * 10
    assert dimensions(stored[30:35]) == ["Products & Services"] * 5
    assert scored_by(stored) == {version.pk}
    unlabelled = stored[20:-5]
    after = zip(unlabelled, dimensions(unlabelled), strict=True)
    assert version.changed == sum(before[pk] != name for pk, name in after)
    assert sum(map(sum, version.scores["dimension"]["confusion"])) == 25


@pytest.mark.parametrize("labels", [{Task.RELEVANCE: "unrelated"}, {Task.DIMENSION: "Innovation"}])
def test_one_label_is_enough_to_train_on(entity, stored, labels):
    label_mentions(None, stored[:1], labels)
    retrain()
    assert live_version(entity).label_count == 1


def test_training_again_on_the_same_labels_makes_no_version(stored):
    teach(stored[:5])
    retrain()
    assert "Nothing has changed" in retrain().result
    assert ModelVersion.objects.count() == 1


def test_one_click_rolls_back_and_the_labels_stay(stored, analyst, client_for):
    before = dimensions(stored[20:])
    teach(stored[:20])
    retrain()
    client = client_for(analyst)
    assert "Roll back to the starter" in client.get(reverse("training:index")).text
    version = ModelVersion.objects.get()
    assert (
        "What the model answered" in client.get(reverse("training:version", args=[version.pk])).text
    )
    client.post(reverse("training:switch", args=[0]))
    run_jobs()
    assert dimensions(stored) == ["Workplace"] * 20 + before
    client.post(reverse("training:switch", args=[version.pk]))
    run_jobs()
    assert scored_by(stored) == {version.pk}


def test_a_version_that_is_clearly_worse_on_audit_labels_is_held_back(entity, stored):
    audit(entity, stored[30:40], "Products & Services")
    audit(entity, stored[:10], "Workplace")
    teach(stored[10:30])
    retrain()
    good = live_version(entity)
    assert good.label_counts == {"dimension": 20}
    teach(stored[10:30], "Governance")
    assert "held back" in retrain().result
    assert live_version(entity) == good
    assert scored_by(stored) == {good.pk}
    [verdict] = [c for c in ModelVersion.objects.first().comparison if c["clearly_worse"]]
    assert (verdict["task"], verdict["labels"]) == ("dimension", 20)


def test_audit_labels_that_a_version_was_fitted_to_do_not_judge(entity, stored):
    teach(stored[:20])
    retrain()
    audit(entity, stored[:22], "Workplace")
    teach(stored[22:30], "Governance")
    retrain()
    assert {c["labels"] for c in ModelVersion.objects.first().comparison} == {2}
    assert not ModelVersion.objects.filter(held_back=True).exists()


def test_a_named_method_is_used_even_if_worse_and_stays(entity, stored):
    load_sample_graph(SAMPLE / "graph.json")
    audit(entity, stored[30:], "Products & Services")
    teach(stored[:20])
    teach(stored[20:25], "Governance")
    retrain(dimension_method="associativity")
    assert any(c["clearly_worse"] for c in ModelVersion.objects.get().comparison)
    upload(entity, ["Tidewater Bank opens a branch"])
    teach(stored[25:26])
    retrain()
    assert methods_for(entity) == ("hybrid", "associativity")
    retrain(dimension_method="hybrid")
    assert methods_for(entity) == ("hybrid", "hybrid")


def test_a_method_named_before_any_label_is_used_once_there_are_some(db):
    assert "hybrid stands in" in retrain(filter_method="cirg-2").result
    entity = make_entity()
    ids = upload(entity, SERVICE)
    assert methods_for(entity) == ("hybrid", "hybrid")
    teach(ids[:3], "related", Task.RELEVANCE)
    teach(ids[3:6], "unrelated", Task.RELEVANCE)
    retrain()
    assert methods_for(entity) == ("cirg-2", "hybrid")


def test_retraining_one_entity_leaves_the_others_alone(entity, stored):
    other = make_entity("Harbour Bank")
    others = upload(other, SERVICE)
    teach(stored[:5])
    retrain(entity, dimension_method="associativity")
    assert (scored_by(others), scored_by(stored)) == ({0}, {live_version(entity).pk})
    retrain()
    assert scored_by(others + stored) == {live_version(other).pk}
    assert (methods_for(entity)[1], methods_for(other)[1]) == ("associativity", "hybrid")
    retrain(dimension_method="relative-associativity")
    assert methods_for(entity) == methods_for(other) == ("hybrid", "relative-associativity")


def test_an_unknown_method_is_refused(db):
    with pytest.raises(UserError, match="Choose from hybrid, cirg-1"):
        start_retraining(None, filter_method="associativity")


def test_the_samples_labels_teach_only_the_sample(entity, stored):
    sample = make_entity("Invented Bank", is_sample=True)
    ids = upload(sample, BIRDS)
    teach(ids[:20])
    retrain()
    assert set(dimensions(ids[20:])) == {"Workplace"}
    assert live_version(entity) is None
    teach(stored[-1:], "Governance")
    retrain()
    assert live_version(entity).label_counts == {"dimension": 1}
    sample.delete()
    assert not ModelVersion.objects.filter(is_sample=True).exists()


def test_a_batch_of_corrections_starts_one_training(
    entity, stored, django_capture_on_commit_callbacks
):
    waiting = Job.objects.filter(kind="training.retrain", state=Job.State.QUEUED)
    for count, pk in enumerate(stored[:25], 1):
        with django_capture_on_commit_callbacks(execute=True):
            label_mentions(None, [pk], {Task.DIMENSION: "Workplace", Task.POLARITY: "neutral"})
        assert waiting.count() == (count >= BATCH_OF_LABELS)
    run_jobs()
    assert (live_version(entity).trigger, live_version(entity).label_count) == (Trigger.LABELS, 50)


def test_a_bulk_label_that_is_undone_is_unlearnt(entity, stored):
    action = label_selection(None, MentionFilter(None, {}), {Task.DIMENSION: "Workplace"})
    run_jobs()
    assert live_version(entity).label_count == len(stored)
    undo(None, action.id)
    run_jobs()
    assert live_version(entity).label_count == 0
    assert "Workplace" not in dimensions(stored[30:])


def test_a_training_that_runs_again_after_a_crash_makes_one_version(entity, stored, monkeypatch):
    def crash(*_):
        monkeypatch.undo()
        raise OperationalError("The connection was lost.")

    teach(stored[:20])
    monkeypatch.setattr("repweb.training.retraining.cross_validate", crash)
    job = retrain()
    assert (job.attempts, job.total) == (2, len(stored))
    assert ModelVersion.objects.get().scores["dimension"]["labels"] == 20


@pytest.mark.parametrize("noticed_by", ["an upload", "a request"])
def test_an_unreadable_model_is_rebuilt_and_keeps_its_method(entity, stored, noticed_by):
    teach(stored[:20])
    teach(stored[20:22], "unrelated", Task.RELEVANCE)
    retrain(filter_method="cirg-1")
    before = dimensions(stored)
    ModelVersion.objects.update(weights=b"from another release")
    live._read.cache_clear()
    if noticed_by == "a request":
        with pytest.raises(UserError, match="being rebuilt"):
            classify_text(entity, "Anything")
        assert dimensions(stored) == before
        run_jobs()
    else:
        stored += upload(entity, ["What is Project Heron at Tidewater Bank?"])
    assert live_version(entity).trigger == Trigger.REBUILD
    assert scored_by(stored) == {live_version(entity).pk}
    assert methods_for(entity)[0] == "cirg-1"


def test_a_version_too_old_to_keep_cannot_replace_the_live_one(entity, stored, monkeypatch):
    monkeypatch.setattr(switching, "KEPT_VERSIONS", 0)
    for pk in stored[:2]:
        teach([pk])
        retrain()
    live._read.cache_clear()
    new, old = ModelVersion.objects.all()
    job = start_rollback(None, old, False)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, old.is_kept, live_version(entity)) == (Job.State.FAILED, False, new)


def test_what_was_learnt_survives_a_new_name(entity, stored):
    teach(stored[:20], "unrelated", Task.RELEVANCE)
    teach(stored[30:], "related", Task.RELEVANCE)
    retrain()
    entity.refresh_from_db()
    entity.name = "Tidewater"
    finish(save_entity(entity))
    unlabelled = Mention.objects.filter(pk__in=stored[20:30])
    assert {mention.verdict(Task.RELEVANCE) for mention in unlabelled} == {"unrelated"}


def test_a_wikipedia_load_and_an_erasure_bring_the_model_up_to_date(entity, stored):
    teach(stored[:5])
    retrain()
    load_sample_graph(SAMPLE / "graph.json")
    job_finished.send(Job, job=Job.objects.create(kind="wikipedia.load", state=Job.State.DONE))
    run_jobs()
    assert live_version(entity).index_version
    assert scored_by(stored) == {live_version(entity).pk}
    finish(erase_tweet(Mention.objects.get(pk=stored[0]).tweet))
    assert live_version(entity).label_count == 4


def test_copies_and_bulk_labels_do_not_drown_the_rest(entity, monkeypatch):
    monkeypatch.setattr(examples, "MAX_FROM_ONE_BULK_ACTION", 6)
    for text in BIRDS:
        make_mention(entity, text)
    label_selection(None, MentionFilter(None, {}), {Task.DIMENSION: "Workplace"})
    teach([make_mention(entity, SERVICE[0]).pk for _ in range(9)], "Governance")
    unrelated = make_mention(entity, SERVICE[1]).pk
    label_mentions(None, [unrelated], {Task.RELEVANCE: "unrelated", Task.POLARITY: "negative"})
    assert labelled_examples().counts() == {"dimension": 6 + examples.MAX_COPIES, "relevance": 1}
