import gzip
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection

from classifier.tasks import Task
from repweb.entities.models import Entity
from repweb.imports import erasing, importing, stored_files
from repweb.imports.entity_files import import_entities
from repweb.imports.models import Coverage, Problem, Upload, UploadPart
from repweb.imports.reading import Options, Refused
from repweb.imports.uploads import start_import
from repweb.jobs.running import run_jobs
from repweb.mentions.labels import save_labels
from repweb.mentions.models import Batch, Label, Mention, Tweet
from tests.support.factories import make_entity
from tests.support.files import as_csv, id_at, imported, opened

pytestmark = pytest.mark.usefixtures("handed_on")
MOMENT = "2025-03-04T22:10:07+00:00"
ID = id_at(MOMENT)


def numbered(numbers):
    return as_csv(("id", "text"), *((number, f"Post number {number}") for number in numbers))


def counts(upload):
    return upload.added, upload.present, upload.skipped, upload.rejected


def verdicts(task):
    return [mention.verdict(task) for mention in Mention.objects.order_by("pk")]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(importing, "FIRST_CHUNK_ROWS", 5)
    monkeypatch.setattr(importing, "CHUNK_ROWS", 20)


def test_every_row_is_accounted_for(handed_on):
    text = "The tab\there and the \\N stay\nas they are in this post"
    header = ("id", "text", "date")
    upload = imported(as_csv(header, (ID, text, ""), (ID, text, ""), header, (2, "", ""), (3, "x")))
    assert (upload.read, counts(upload)) == (5, (2, 1, 1, 1))
    assert upload.problems.get(kind="rejected").line == 7
    assert "no date: 1" in upload.notes()[0]
    tweet = Tweet.objects.get(tweet_id=ID)
    assert (tweet.text, tweet.language, tweet.created_at.isoformat()) == (text, "en", MOMENT)
    assert handed_on == [list(Mention.objects.order_by("pk").values_list("pk", flat=True))]
    assert not UploadPart.objects.exists()


def test_the_same_file_again_adds_nothing_but_covers_its_dates():
    content = as_csv(("id", "text"), (ID, "real"), (1, "numbered"), ("", "bare"))
    imported(content)
    again = imported(content)
    assert (counts(again), Mention.objects.count()) == ((0, 3, 0, 0), 3)
    assert Coverage.objects.get(batch=again.batch).first_at.isoformat() == MOMENT


def test_one_tweet_from_two_tools_has_the_fuller_text(handed_on):
    cut = as_csv(("id", "text", "likes"), (ID, "RT @bob: Fees are up…", 3))
    imported(cut)
    Mention.objects.update(relevance_predicted=0)
    imported(as_csv(("url", "body"), (f"https://x.com/ann/status/{ID}", "Fees are up again")))
    imported(cut)
    tweet, mention = Tweet.objects.get(), Mention.objects.get()
    assert (tweet.text, tweet.author, tweet.likes) == ("Fees are up again", "ann", 3)
    assert mention.copy_key == tweet.copy_key
    assert handed_on == [[mention.pk], [mention.pk]]


@pytest.mark.parametrize("order", [(ID, "1.9E+18"), ("1.9E+18", ID)])
def test_a_post_is_recognised_with_and_without_its_id(order):
    for supplied in (*order, *order):
        imported(as_csv(("id", "text", "author", "date"), (supplied, "Words", "ann", MOMENT)))
    assert Tweet.objects.get().tweet_id == ID


def test_matching_gives_one_mention_for_each_entity_named():
    make_entity("Tidewater Bank", aliases=["TWB"], handles=["tw_help"])
    make_entity("Telémovil")
    make_entity("Alpaca", is_sample=True)
    content = "twb's app and TELEMOVIL\n#TidewaterBankFail\n@TW_help hello\nstwbx and Alpaca"
    upload = imported(content, "pasted", entity="")
    assert counts(upload) == (3, 0, 1, 0)
    assert (Tweet.objects.count(), Mention.objects.count()) == (3, 4)


def test_a_column_of_any_name_gives_entities_and_makes_unknown_ones():
    make_entity("Tidewater Bank", aliases=["TWB"])
    content = as_csv(("Client", "text"), ("tidewater  bank", "a"), ("twb", "b"), ("Orla", "c"))
    imported(content, entity="", options=Options({"entity": "client"}))
    named = Mention.objects.order_by("pk").values_list("entity__name", flat=True)
    assert list(named) == ["Tidewater Bank", "Tidewater Bank", "Orla"]


@pytest.mark.parametrize(
    ("content", "entity"),
    [("text\nabout nobody", ""), ("id,text\n1,", "Orla"), ("text,date\na,1/2/2025", "Orla")],
)
def test_a_refused_file_leaves_nothing(content, entity):
    with pytest.raises(Refused):
        start_import(opened(content), "a.csv", entity=entity)
    assert not (Upload.objects.exists() or Batch.objects.exists() or Entity.objects.exists())


def test_labels_apply_and_corrections_survive_a_second_import(analyst):
    content = as_csv(("text", "dimension"), ("a", "workplace"), ("b", "Marketing"), ("c", ""))
    first = imported(content)
    assert (first.labels_applied, first.labels_unread, first.added) == (1, 1, 3)
    corrected = Mention.objects.earliest("pk").pk
    save_labels(Task.DIMENSION, [corrected], 1, origin=Label.Origin.CORRECTION, user=analyst)
    again = imported(content.replace("Marketing", "Leadership"))
    assert (again.labels_applied, again.labels_outdated) == (1, 1)
    assert verdicts(Task.DIMENSION) == ["Innovation", "Leadership", ""]


def test_an_old_file_does_not_undo_a_newer_one():
    old, new = (as_csv(("text", "polarity"), ("a", label)) for label in ("neutral", "negative"))
    for content in (old, new, old):
        imported(content)
    assert verdicts(Task.POLARITY) == ["negative"]


def test_a_file_of_many_parts_is_read_back_whole(monkeypatch):
    monkeypatch.setattr(stored_files, "PART_BYTES", 64)
    numbers = random.Random(0).sample(range(10**6), 150)
    assert imported(gzip.compress(numbered(numbers).encode()), "a.csv.gz").added == 150


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("failing_chunk", [1, 4, 6])
def test_a_job_that_is_cut_short_goes_on_where_it_stopped(monkeypatch, small_chunks, failing_chunk):
    calls, committed = [], []

    def classify(job, mention_ids):
        calls.append(1)
        if len(calls) == failing_chunk:
            raise OperationalError("the connection was lost")
        committed.extend(mention_ids)

    monkeypatch.setattr("repweb.imports.importing.classify_later", classify)
    upload = imported(numbered(range(100)) + "100,\n")
    assert counts(upload) == (100, 0, 0, 1)
    assert sorted(committed) == sorted(Mention.objects.values_list("pk", flat=True))
    assert (Problem.objects.count(), Coverage.objects.get().posts) == (1, 100)


@pytest.mark.django_db(transaction=True)
def test_two_uploads_of_one_file_at_once_add_each_post_once(small_chunks):
    def run(numbers):
        try:
            return imported(numbered(numbers))
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        uploads = list(pool.map(run, [range(300), range(300), range(299, -1, -1)]))
    assert sum(upload.added for upload in uploads) == Mention.objects.count() == 300
    assert [upload.read for upload in uploads] == [300] * 3
    assert Entity.objects.count() == 1


def test_deleting_a_batch_keeps_what_another_holds():
    first = imported(as_csv(("text", "polarity"), ("only here", "neg"), ("shared", "pos")))
    second = imported("text\nshared")
    assert erasing.loss(erasing.only_in_batch(first.batch_id)) == erasing.Loss(1, 1)
    run_jobs(erasing.delete_batch(first.batch))
    kept = Mention.objects.get()
    assert (kept.batch, kept.verdict(Task.POLARITY)) == (second.batch, "positive")
    assert Tweet.objects.get().text == "shared"
    run_jobs(erasing.delete_batch(second.batch))
    assert not (Tweet.objects.exists() or Batch.objects.exists() or Label.objects.exists())


def test_cancelling_a_queued_batch_imports_nothing():
    upload = start_import(opened(numbered(range(5))), "a.csv", entity="Orla")
    erasing.delete_batch(upload.batch)
    run_jobs()
    assert not (Mention.objects.exists() or UploadPart.objects.exists())


def test_erasing_an_author_takes_retweets_of_them_and_their_rejected_rows():
    rows = [
        ("Ann", "mine", ""),
        ("bob", "RT @ann: mine", ""),
        ("anna", "hers", ""),
        ("ann", "x", "?"),
    ]
    imported(as_csv(("author", "text", "date"), *rows))
    job = erasing.erase_author("ann")
    run_jobs(job)
    job.refresh_from_db()
    assert (Tweet.objects.get().author, Problem.objects.get().content) == ("anna", "")
    assert (job.state, job.arguments) == ("done", {})


def test_erasing_an_entity_keeps_a_tweet_for_the_others():
    imported("text\nboth\nonly Orla", entity="Orla")
    other = imported("text\nboth")
    run_jobs(erasing.erase_entity(Entity.objects.get(name="Orla")))
    assert (Tweet.objects.get().text, Batch.objects.get()) == ("both", other.batch)
    run_jobs(erasing.erase_tweet(Tweet.objects.get()))
    assert not Tweet.objects.exists()


def test_entities_are_added_then_updated_without_losing_fields():
    rows = [
        ("Name", "Aliases", "handles", "Wikipedia", "domain"),
        (
            "Orla",
            "Orla, Inc.; OA",
            "@Orla, https://x.com/orla_uk",
            "https://en.wikipedia.org/wiki/Orla_Air",
            "air",
        ),
        ("", "nameless", "", "", ""),
    ]
    result = import_entities(opened(as_csv(*rows, separator=";")), "entities.csv")
    assert (result.created, result.rejected) == (1, ["Line 3: The row has no name."])
    assert import_entities(opened("name,description\nORLA,An airline"), "e.csv").updated == 1
    entity = Entity.objects.get()
    assert (entity.name, entity.domain, entity.description) == ("Orla", "air", "An airline")
    assert (entity.aliases, entity.handles) == (["Orla, Inc.", "OA"], ["orla", "orla_uk"])
    assert entity.wikipedia == "Orla Air"
    with pytest.raises(Refused, match="no column “name”"):
        import_entities(opened("a,b\n1,2"), "e.csv")


def test_a_cut_retweet_is_completed_from_its_original(handed_on):
    start = "Tidewater Bank will close forty of its branches"
    rows = [("bob", f"RT @Ann: {start}…"), ("cy", f"RT @dee: {start}…"), ("ann", f"{start} in May")]
    content = as_csv(("author", "text"), *rows)
    assert imported(content).completed_texts == 1
    completed, other, original = Mention.objects.order_by("pk")
    assert (completed.tweet.text, completed.voice) == (f"{start} in May", "ann")
    assert completed.copy_key == original.copy_key != other.copy_key
    assert handed_on[-1] == [completed.pk]
    assert imported(content).present == 3


def test_deleting_a_batch_takes_the_bare_entities_that_it_made():
    make_entity("Known", domain="")
    upload = imported("entity,text\nKnown,a\nJunk,b\nDescribed,c", entity="")
    Entity.objects.filter(name="Described").update(description="An airline")
    run_jobs(erasing.delete_batch(upload.batch))
    assert [entity.name for entity in Entity.objects.all()] == ["Described", "Known"]
