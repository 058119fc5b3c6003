import numpy as np

from classifier.encoder import Encoder
from classifier.posts import Post
from classifier.tasks import Task
from repweb.entities.changes import save_entity
from repweb.imports.erasing import erase_tweet
from repweb.jobs.models import Job
from repweb.jobs.queue import add_step, cancel, enqueue
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Batch, Mention, Prediction
from repweb.training import scoring
from repweb.training.embeddings import embeddings_for, encoder
from repweb.training.jobs import rebuild_after_upgrade
from repweb.training.languages import unmeasured_languages
from repweb.training.models import ContextSource, Embedding, ModelVersion
from repweb.training.posts import stored_posts
from repweb.training.requests import training_jobs
from repweb.training.steps import SETTLE
from repweb.training.switching import go_live
from tests.support.factories import make_entity, make_mention
from tests.training.posts import (
    BIRDS,
    SERVICE,
    dimensions,
    finish,
    queue_upload,
    retrain,
    scored_by,
    teach,
    upload,
)

# Their relevance is far enough from certain for a change of context to show.
DOUBTFUL = ["the tidewater is rising again", "down by the tidewater with the dog"]


def confidences(ids):
    rows = Prediction.objects.filter(pk__in=ids).order_by("pk")
    return np.array(rows.values_list(*(f"{task}_confidence" for task in Task)))


def fresh_confidences(entity, ids):
    chances = scoring.predict(stored_posts(ids), {entity.pk: None})
    return np.column_stack([chances[task].max(axis=1) for task in Task])


def test_an_upload_is_classified_and_searchable_with_no_labels(entity):
    ids, job = queue_upload(entity, ["Tidewater Bank fined for money laundering", *SERVICE])
    assert finish(job).done == len(ids)
    assert dimensions(ids[:2]) == ["Governance", "Products & Services"]
    assert MentionFilter(None, {"q": "laundering"}).total() == 1
    assert ((confidences(ids) > 0.1) & (confidences(ids) <= 1)).all()


def test_a_text_classified_alone_gets_the_stored_answer(entity, stored):
    entity.refresh_from_db()
    answer = scoring.classify_text(entity, SERVICE[-1], "customer", "en")
    mention = Mention.objects.get(pk=stored[-1])
    assert [answer[task][0] for task in Task] == [mention.verdict(task) for task in Task]
    assert np.allclose([answer[task][1] for task in Task], confidences(stored[-1:]), atol=1e-3)


def test_each_text_is_embedded_once_for_each_entity(entity, monkeypatch):
    embedded, embed = [], Encoder.embed
    monkeypatch.setattr(
        Encoder, "embed", lambda s, posts: embedded.extend(posts) or embed(s, posts)
    )
    rival = make_entity("Harbour Bank")
    ids = upload(entity, [SERVICE[0], f"RT @someone: {SERVICE[0]} https://t.co/a"])
    ids += upload(rival, [SERVICE[0]])
    assert sum(SERVICE[0] in post.text for post in embedded) == Embedding.objects.count() == 2
    posts = [Post(each.profile(), SERVICE[0]) for each in (entity, entity, rival)]
    assert (embeddings_for(ids) == encoder().embed(posts)).all()


def test_another_encoders_embedding_is_replaced(stored):
    right = embeddings_for(stored[::-1])
    Embedding.objects.update(stamp=0, vector=bytes(384))
    assert (embeddings_for(stored[::-1]) == right).all()
    assert not Embedding.objects.filter(stamp=0).exists()


def test_a_new_alias_is_marked_in_stored_posts(entity):
    ids = upload(entity, ["TWB lost my savings"])
    before = embeddings_for(ids)
    entity.refresh_from_db()
    entity.aliases = ["TWB"]
    finish(save_entity(entity))
    assert (embeddings_for(ids) != before).any()
    assert np.allclose(confidences(ids), fresh_confidences(entity, ids), atol=1e-3)


def test_stored_predictions_follow_a_new_starter(entity, stored):
    right = confidences(stored)
    rebuild_after_upgrade()
    assert not training_jobs().exists()
    ContextSource.objects.update(tools="an older release")
    Prediction.objects.update(polarity_confidence=0.01)
    rebuild_after_upgrade()
    finish(training_jobs().get())
    assert np.allclose(confidences(stored), right)


def test_an_embedding_goes_with_the_last_copy_of_its_text(entity):
    first, second = Mention.objects.filter(pk__in=upload(entity, [SERVICE[0]] * 2))
    finish(erase_tweet(first.tweet))
    assert Embedding.objects.count() == 1
    finish(erase_tweet(second.tweet))
    assert Embedding.objects.count() == 0


def test_earlier_mentions_follow_a_context_that_a_later_upload_changes(entity):
    early = upload(entity, DOUBTFUL)
    before = confidences(early)
    upload(entity, BIRDS)
    assert len(ContextSource.objects.get().sample) == 2 + len(BIRDS)
    assert not np.allclose(confidences(early), before, atol=1e-3)
    assert np.allclose(confidences(early), fresh_confidences(entity, early), atol=1e-3)


def test_predictions_made_while_a_file_was_being_stored_are_brought_up_to_date(entity):
    early, job = queue_upload(entity, DOUBTFUL)
    Batch.objects.update(job=job)
    Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING)
    scoring.classify_now(early, job)
    for text in BIRDS:
        make_mention(entity, text)
    Job.objects.filter(pk=job.pk).update(arguments={"mention_ids": []})
    add_step(job, SETTLE, {}, last=True)
    finish(job)
    assert len(ContextSource.objects.get().sample) == 2 + len(BIRDS)
    assert np.allclose(confidences(early), fresh_confidences(entity, early), atol=1e-3)


def test_a_changed_profile_rescores_the_entity(entity):
    stored = upload(entity, DOUBTFUL)
    before = confidences(stored)
    entity.refresh_from_db()
    entity.description = "A sandbank where herons nest."
    finish(save_entity(entity))
    assert not np.allclose(confidences(stored), before, atol=1e-3)
    assert np.allclose(confidences(stored), fresh_confidences(entity, stored), atol=1e-3)


def test_a_step_in_flight_during_a_rollback_ends_on_the_live_version(entity, stored, monkeypatch):
    teach(stored[:20])
    retrain()
    predict, used = scoring.predict, []

    def overtaken(posts, versions):
        if not used:
            rollback = enqueue("test.upload", {"mention_ids": []}, title="Rollback")
            go_live(rollback, None, False)
            cancel(rollback)  # its own re-scoring must not be what puts things right
        used.append(versions[entity.pk])
        return predict(posts, versions)

    monkeypatch.setattr(scoring, "predict", overtaken)
    late = make_mention(entity, "Project Heron again at Tidewater Bank", relevance=None)
    scoring.classify_now([late.pk])
    assert used == [ModelVersion.objects.get(), None]
    assert scored_by([late.pk]) == {0}


def test_a_label_saved_during_scoring_is_kept(stored, monkeypatch):
    predict = scoring.predict
    monkeypatch.setattr(scoring, "predict", lambda *a: teach(stored[-1:]) and predict(*a))
    scoring.classify_now(stored, new=False)
    assert dimensions(stored[-1:]) == ["Workplace"]


def test_retraining_classifies_what_a_cancelled_upload_left(entity):
    ids, job = queue_upload(entity, SERVICE)
    cancel(job)
    assert "no labels" in retrain().result
    assert all(dimensions(ids))
    assert not Job.objects.filter(state=Job.State.FAILED).exists()


def test_languages_with_no_measured_accuracy_are_counted(entity):
    everything = MentionFilter(None, {"entity": entity.pk})
    for language in ("en", "es", ""):
        make_mention(entity, language=language)
    assert unmeasured_languages(everything) is None
    for language in ("ar", "fr", "fr"):
        make_mention(entity, language=language)
    posts, share, languages = unmeasured_languages(everything)
    assert (posts, share) == (3, 0.5)
    assert [language.name for language in languages] == ["French", "Arabic"]
