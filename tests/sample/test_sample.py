import io

import pytest

from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.imports.uploads import start_import
from repweb.jobs.running import run_jobs
from repweb.mentions.models import Batch, Mention, Tweet
from repweb.sample.loading import load_sample, remove_sample
from repweb.wikipedia.index import loaded_wikis
from tests.support.factories import make_entity, make_mention


def test_the_sample_is_marked_and_leaves_without_a_trace(analyst, entity, client_for):
    own = make_mention(entity)
    client = client_for(analyst)
    client.post("/sample/load/")
    run_jobs()
    assert Mention.objects.filter(entity__is_sample=True).exclude(dimension=None).count() > 550
    assert [wiki.is_sample for wiki in loaded_wikis()] == [True]
    assert "model-written" in client.get("/").text

    client.post("/sample/remove/")
    run_jobs()
    assert list(Entity.objects.all()) == [entity]
    assert (list(Tweet.objects.all()), list(Batch.objects.all())) == ([own.tweet], [own.batch])
    assert loaded_wikis() == []


def test_a_real_entity_of_the_same_name_is_left_alone(db):
    real = make_entity("Alpaca")
    with pytest.raises(UserError, match="Alpaca"):
        load_sample()
    assert list(Entity.objects.all()) == [real]


def test_removing_the_sample_keeps_posts_that_a_user_gave_to_one_of_its_names(db):
    load_sample()
    start_import(io.BytesIO(b"text\nMy own post about Alpaca\n"), "own.csv", entity="Alpaca")
    run_jobs()
    remove_sample()
    run_jobs()
    kept = Mention.objects.get()
    assert kept.tweet.text == "My own post about Alpaca"
    assert (kept.entity.is_sample, kept.entity.description) == (False, "")
