from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.urls import reverse

from repweb.mentions.filters import MentionFilter
from repweb.stories import muting
from tests.stories.posts import (
    APP,
    DAY,
    FINE,
    FOOTBALL,
    add_posts,
    catch_up,
    muted_ids,
    story_of,
)
from tests.support.factories import make_entity


@pytest.fixture
def posts(entity):
    found = {
        "fine": add_posts(entity, FINE, dimension="Governance", polarity="negative"),
        "football": add_posts(entity, FOOTBALL, size=12, polarity="positive"),
        "app": add_posts(entity, APP, polarity="negative", author="Grumbler"),
    }
    catch_up()
    return found


@pytest.fixture
def client(client_for, analyst):
    return client_for(analyst)


def listed(client, entity, **query):
    return client.get(reverse("stories:entity", args=[entity.pk]), query).context["summaries"]


def test_stories_are_ranked_by_threat_and_each_number_leads_to_its_tweets(client, entity, posts):
    summaries = listed(client, entity)
    order = [story_of(posts[name]) for name in ("fine", "app", "football")]
    assert [summary.story for summary in summaries] == order
    assert (summaries[0].dimension, summaries[0].score.net) == ("Governance", -1)
    assert summaries[0].course == [(5, 5)] and summaries[0].typical.pk in posts["fine"]
    for summary in summaries:
        linked = MentionFilter(None, dict(parse_qsl(urlsplit(summary.link).query)))
        assert linked.total() == summary.score.posts
    assert listed(client, entity, order="size")[0].story == order[2]
    assert [each.story for each in listed(client, entity, dimension="governance")] == order[:1]
    assert listed(client, entity, start="2020-01-01", end="2020-01-02") == []


def test_a_name_stays_text_and_an_empty_one_restores_the_suggestion(client, posts):
    story = story_of(posts["fine"])
    rename = reverse("stories:rename", args=[story.pk])
    page = client.post(rename, {"name": "<b>Fees</b>"}, follow=True).text
    assert "&lt;b&gt;Fees" in page and "<b>Fees" not in page
    assert "was not changed" in client.post(rename, {"name": "x" * 200}, follow=True).text
    client.post(rename, {"name": " "})
    assert story_of(posts["fine"]).title == story.suggested_name


def test_label_all_opens_every_post_of_the_story(client, posts):
    page = client.get(story_of(posts["fine"]).get_absolute_url())
    tweets = client.get(page.context["label_link"]).text
    assert all(text in tweets for text in FINE) and FOOTBALL[0] not in tweets


def test_a_muted_story_takes_future_posts_and_comes_back_whole(client, entity, posts):
    story = story_of(posts["football"])
    mute = reverse("stories:mute_story", args=[story.pk])
    client.post(mute, {"muted": 1})
    assert muted_ids() == posts["football"]
    assert story not in [summary.story for summary in listed(client, entity)]
    assert client.get(story.get_absolute_url()).context["summary"].score.posts == 12

    season = ["The draw for the Tidewater Bank football cup final is tonight"]
    later = add_posts(entity, season, DAY + timedelta(200))
    add_posts(entity, ["Tidewater Bank is closing its branch in our village"], DAY + timedelta(200))
    catch_up()
    assert muted_ids() == posts["football"] + later
    page = client.get(reverse("stories:muted", args=[entity.pk])).context
    assert page["without_muted"].net == -0.9 and page["with_muted"].posts == 23

    client.post(mute, {"muted": 0})
    assert muted_ids() == []


def test_a_muted_author_covers_future_posts_and_retweets_for_one_entity(client, entity, posts):
    client.post(
        reverse("stories:mute_author", args=[entity.pk]), {"muted": 1, "author": "@GRUMBLER"}
    )
    later = add_posts(entity, ["Again!"], original_author="grumbler", is_retweet=True)
    add_posts(make_entity("Harbour"), ["Again!"], author="grumbler")
    assert muted_ids() == posts["app"] + later


def test_a_post_stays_muted_while_either_mute_holds(entity, posts):
    story = story_of(posts["app"])
    muting.mute_author(entity, "grumbler", True)
    muting.mute_story(story, True)
    muting.mute_story(story, False)
    assert muted_ids() == posts["app"]
    muting.mute_author(entity, "grumbler", False)
    assert muted_ids() == []


def test_several_stories_are_muted_at_once_and_a_large_one_by_a_job(
    client, entity, posts, monkeypatch
):
    monkeypatch.setattr(muting, "AT_ONCE", 5)
    ticked = {"muted": 1, "story": [story_of(posts[name]).pk for name in ("football", "app")]}
    page = client.post(reverse("stories:mute_stories", args=[entity.pk]), ticked, follow=True)
    assert len(page.context["jobs"]) == 1 and muted_ids() == posts["app"]
    catch_up()
    assert muted_ids() == posts["football"] + posts["app"]


@pytest.mark.parametrize("fields", [{}, {"muted": "maybe"}, {"muted": 1, "author": " @"}])
def test_a_bad_mute_changes_nothing_and_stays_on_the_site(client, entity, fields):
    fields = fields | {"next": "//elsewhere.invalid/"}
    response = client.post(reverse("stories:mute_author", args=[entity.pk]), fields)
    assert response.url == reverse("stories:muted", args=[entity.pk])
    assert not entity.muted_authors.exists()


def test_a_viewer_only_reads_and_only_what_is_granted(client_for, viewer, entity, posts):
    hidden = add_posts(make_entity("Harbour"), FINE)
    catch_up()
    client, story = client_for(viewer), story_of(posts["fine"])
    assert "Rename" not in client.get(story.get_absolute_url()).text
    assert story.title in client.get(reverse("stories:top", args=[entity.pk])).text
    assert client.get(story_of(hidden).get_absolute_url()).status_code == 404
    assert listed(client, entity, story=story_of(hidden).pk) == []
    assert (
        client.post(reverse("stories:mute_story", args=[story.pk]), {"muted": 1}).status_code == 403
    )


def test_undated_posts_make_a_story_with_no_course(client, entity):
    ids = add_posts(entity, FINE, day=None)
    catch_up()
    assert [summary.dates for summary in listed(client, entity)] == [None]
    assert "No dates" in client.get(story_of(ids).get_absolute_url()).text
