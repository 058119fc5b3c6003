from datetime import UTC, datetime

import pytest

from repweb.dashboards import phrases, reach, sampling
from repweb.dashboards.breakdown import breakdown, breakdowns
from repweb.dashboards.left_out import left_out
from repweb.dashboards.scope import entity_scope, entity_scopes
from repweb.dashboards.series import time_series
from repweb.dashboards.voices import most_repeated, top_authors
from repweb.mentions.models import Batch
from tests.dashboards.posts import daily, day, moment, store, varied
from tests.support.factories import make_entity

pytestmark = pytest.mark.django_db


def scope_of(entity, **parameters):
    return entity_scope(None, entity, parameters)


def test_a_fall_is_traced_to_its_dimension(entity):
    calm = daily(range(14), 10, dimension="Products & Services", polarity="positive")
    store(entity, calm + daily([12], 70, polarity="negative"))
    result = breakdown(scope_of(entity))
    change = result.headline.change
    assert (result.scope.period.start, result.headline.score.posts) == (day(7), 140)
    assert (change.net, change.volume, change.is_clear) == (-1, 1, True)
    assert result.driver.name == result.weakest.name == "Governance"
    assert result.driver.share == result.driver.change.share == 0.5


def test_a_change_across_a_gap_is_withheld(entity):
    store(entity, daily(range(2), 20) + daily(range(40, 48), 20))
    result = breakdown(scope_of(entity, days=40))
    assert result.withheld
    assert not any(figures.change for figures in [result.headline, *result.dimensions])


def test_a_change_from_a_sample_is_withheld(entity):
    store(entity, daily(range(7), 10), batch=Batch.objects.create(is_partial=True))
    store(entity, daily(range(7, 14), 10))
    assert "sample" in breakdown(scope_of(entity)).withheld


def test_a_bigger_upload_is_no_growth(entity):
    store(entity, daily(range(7), 4, polarity="positive"))
    store(entity, daily(range(7, 14), 20))
    change = breakdown(scope_of(entity)).headline.change
    assert (change.volume, change.net) == (None, -1)


@pytest.mark.parametrize(("polarity", "volume"), [("neutral", None), ("negative", 5)])
def test_a_leap_in_volume_is_believed_only_if_sentiment_moves_too(entity, polarity, volume):
    store(entity, daily(range(14), 6) + daily(range(11, 14), 70, polarity=polarity))
    assert breakdown(scope_of(entity)).headline.change.volume == volume


def test_a_crisis_is_believed_among_negative_posts_alone(entity):
    usual = daily(range(14), 6) + daily(range(14), 1, polarity="negative")
    store(entity, usual + daily([12], 70, polarity="negative"))
    assert breakdown(scope_of(entity, polarity="negative")).headline.change.volume == 10


def test_one_missing_day_is_no_fall_in_volume(entity):
    store(entity, daily([*range(20), *range(21, 28)], 16))
    assert breakdown(scope_of(entity)).headline.change.volume == pytest.approx(0)


def test_own_muted_and_unrelated_posts_are_kept_apart():
    entity = make_entity(handles=["tidewater"])
    retweet = {"author": "fan", "original_author": "Tidewater", "is_retweet": True}
    good = [{"author": "Tidewater"}, retweet, *[{"muted": True}] * 3, {"relevance": "unrelated"}]
    store(entity, [{"polarity": "negative"}, *(post | {"polarity": "positive"} for post in good)])
    scope = scope_of(entity)
    apart = left_out(scope)
    assert breakdown(scope).headline.score.net == -1
    assert [part.score.posts for part in (apart.own, apart.muted, apart.unrelated)] == [2, 3, 1]
    assert apart.with_muted.score.net == breakdown(scope_of(entity, muted="any")).headline.score.net
    assert apart.with_muted.score.net == 0.5


def test_reach_counts_an_audience_once(entity):
    loud = daily(range(5), 2, author="Loud", followers=1000, polarity="negative")
    store(entity, [*loud, {"author": "calm", "followers": 3000, "polarity": "positive"}, {}])
    scope = scope_of(entity, weight="reach")
    headline = breakdown(scope).headline.score
    assert (headline.posts, headline.weight, headline.net) == (12, 4000, 0.5)
    assert headline.evidence == pytest.approx(1.6)
    assert sum(point.score.weight for point in time_series(scope).points) == 4000


def test_estimated_reach_is_close(entity, monkeypatch):
    store(entity, [{"author": f"a{n}", "followers": 10**6 // (n + 1)} for n in range(1500)])
    exact = breakdown(scope_of(entity, weight="reach")).headline.score.weight
    monkeypatch.setattr(reach, "EXACT_UP_TO", 100)
    monkeypatch.setattr(reach, "_SAMPLED_ACCOUNTS", 600)
    estimate = breakdown(scope_of(entity, weight="reach")).headline.score.weight
    assert estimate != exact
    assert estimate == pytest.approx(exact, rel=0.05)


def test_a_retweet_counts_for_its_author_and_copies_are_listed_once(entity):
    retweet = {"text": "RT @critic: Fees again", "original_author": "Critic", "is_retweet": True}
    retweets = [retweet | {"author": f"fan{n % 10}", "followers": 10} for n in range(20)]
    others = [{"author": "star", "followers": 9000}, {"author": ""}]
    store(entity, [*retweets, {"text": "Fees again", "author": "critic", "followers": 50}, *others])
    authors = top_authors(scope_of(entity))
    assert [(a.name, a.score.posts, a.reach) for a in authors] == [
        ("critic", 21, 150),
        ("star", 1, 9000),
    ]
    assert top_authors(scope_of(entity, weight="reach"))[0].name == "star"
    [post] = most_repeated(scope_of(entity))
    assert (post.mention.tweet.text, post.copies, post.is_dominant) == ("Fees again", 21, True)


@pytest.mark.parametrize("look_up_cost", [0, 1000])
def test_phrases_of_many_posts_are_marked_as_estimates(entity, monkeypatch, look_up_cost):
    monkeypatch.setattr(sampling, "_LOOK_UP_COST", look_up_cost)
    store(make_entity("Other"), [{"text": f"Low rates {number}"} for number in range(100)])
    store(entity, [{"text": f"Hidden fees {number}"} for number in range(300)])
    monkeypatch.setattr(phrases, "EXACT_UP_TO", 100)
    terms = phrases.top_terms(scope_of(entity))
    assert 60 < terms.sampled < 140
    assert [(term.text, term.posts) for term in terms.phrases] == [("hidden fees", 300)]


def test_days_are_the_entitys_own():
    entity = make_entity(time_zone="Pacific/Auckland")
    store(entity, [{"created_at": moment(number, 20)} for number in range(3)])
    assert [point.start.date() for point in time_series(scope_of(entity)).points] == [
        day(number) for number in (1, 2, 3)
    ]


def test_the_day_the_clocks_go_back_has_25_hours():
    entity = make_entity(time_zone="Europe/London")
    store(entity, [{"created_at": datetime(2012, 10, 28, h, 30, tzinfo=UTC)} for h in range(24)])
    series = time_series(scope_of(entity))
    assert [point.score.posts for point in series.points] == [0] + [1] * 24


def test_one_day_without_times_is_one_bar(entity):
    store(entity, [{"created_at": moment(0, 0)}] * 5)
    series = time_series(scope_of(entity))
    assert (series.unit, len(series.points)) == ("day", 1)


@pytest.mark.parametrize(("days", "unit"), [(60, "day"), (400, "week"), (2000, "month")])
def test_longer_periods_have_longer_bars_and_lose_nothing(entity, days, unit):
    store(entity, daily(range(0, 60, 3), 2))
    series = time_series(scope_of(entity, days=days))
    assert (series.unit, series.posts) == (unit, 40)


def test_many_entities_at_once_get_the_figures_of_each_alone(entity):
    other = make_entity("Harbour Bank")
    store(entity, varied())
    store(other, varied(days=30, seed=2))
    scopes = entity_scopes(None, [entity, other])
    assert scopes[0].period != scopes[1].period
    assert breakdowns(scopes) == [breakdown(scope) for scope in scopes]
