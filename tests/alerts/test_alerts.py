from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.urls import reverse

from repweb.alerts.models import Alert
from repweb.alerts.selectors import open_alerts
from repweb.imports.erasing import erase_author
from repweb.mentions.filters import MentionFilter
from repweb.stories.muting import mute_story
from tests.stories.posts import APP, DAY, FINE, add_crisis, add_posts, attribute, catch_up, story_of
from tests.support.factories import make_entity

GRAVE = {"dimension": "Governance", "polarity": "negative"}


@pytest.fixture
def crisis(entity):
    ids = add_crisis(entity)
    catch_up()
    return ids


def test_a_crisis_raises_one_alert_with_its_story_and_its_tweets(entity, crisis):
    [alert] = open_alerts([entity.pk])[entity.pk]
    assert (alert.headline, alert.start) == ("Rise of negative posts in Governance", DAY)
    assert alert.detail.startswith("20 of 28 posts (71%) were negative")
    assert alert.story == story_of(crisis)
    linked = MentionFilter(None, dict(parse_qsl(urlsplit(alert.tweets_link).query)))
    assert sorted(linked.mentions().values_list("pk", flat=True)) == crisis


def test_an_acknowledged_alert_stays_so_while_its_event_goes_on(
    entity, crisis, analyst, client_for
):
    client, acknowledge = (
        client_for(analyst),
        reverse("alerts:acknowledge", args=[Alert.objects.get().pk]),
    )
    client.post(acknowledge)
    add_posts(entity, FINE, DAY + timedelta(1), size=30, **GRAVE)
    catch_up()
    alert = Alert.objects.get()
    assert (alert.end, alert.negative, alert.acknowledged_by) == (DAY + timedelta(1), 50, analyst)
    assert open_alerts([entity.pk]) == {}
    client.post(acknowledge, {"reopen": 1})
    assert open_alerts([entity.pk]) == {entity.pk: [alert]}


def test_muting_withdraws_an_alert_and_unmuting_brings_the_same_one_back(entity, crisis):
    alert = Alert.objects.get()
    mute_story(alert.story, True)
    catch_up()
    assert open_alerts([entity.pk]) == {}
    mute_story(alert.story, False)
    catch_up()
    assert open_alerts([entity.pk]) == {entity.pk: [alert]}


def test_an_alert_closes_when_four_newer_weeks_have_come(entity, crisis):
    for later in range(1, 30):
        add_posts(entity, APP, DAY + timedelta(later))
    catch_up()
    assert open_alerts([entity.pk]) == {} and not Alert.objects.get().is_withdrawn


def test_a_new_story_is_caught_where_everything_is_negative(entity):
    for back in range(10):
        add_posts(entity, APP, DAY - timedelta(back), size=6, **GRAVE)
    ids = add_posts(entity, FINE, size=15, **GRAVE)
    catch_up()
    story, level = open_alerts([entity.pk])[entity.pk]
    assert (story.kind, story.story, story.negative) == ("story", story_of(ids), 15)
    assert (level.kind, level.dates.days, level.negative) == ("level", 10, 75)
    assert level.story.posts == 60


def test_one_account_repeating_itself_raises_nothing(entity):
    add_crisis(entity, size=0)
    add_posts(entity, FINE, size=40, author="crank", **GRAVE)
    catch_up()
    assert not Alert.objects.exists()


def test_erased_posts_leave_no_words_in_an_alert(entity, crisis, analyst, client_for):
    attribute(crisis, "leaker")
    erase_author("leaker")
    catch_up()
    page = client_for(analyst).get(Alert.objects.get().get_absolute_url()).text
    assert "no longer show this event" in page
    assert "fees" not in page


def test_a_viewer_sees_only_the_alerts_granted(entity, crisis, viewer, client_for):
    other = make_entity("Harbour")
    add_crisis(other)
    catch_up()
    client, ours, theirs = client_for(viewer), entity.alerts.get(), other.alerts.get()
    page = client.get(reverse("alerts:list"))
    assert list(page.context["page"]) == [ours] and "Harbour" not in page.text
    assert not list(client.get(reverse("alerts:list"), {"entity": other.pk}).context["page"])
    assert ours.story.title in client.get(ours.get_absolute_url()).text
    assert client.get(theirs.get_absolute_url()).status_code == 404
    assert client.post(reverse("alerts:acknowledge", args=[ours.pk])).status_code == 403
