from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from repweb.alerts.detection import Day, bad_levels, distinct_events, new_story, spikes
from repweb.dashboards.periods import Period

FIRST = date(2026, 3, 1)
CALM = [(2, 20)] * 14


def days(counts, dimension=4):
    """From (negative, posts) for each day; None is a day with no data."""
    return {
        FIRST + timedelta(n): Day(pair[1], 0, Counter({dimension: pair[0]}))
        for n, pair in enumerate(counts)
        if pair
    }


def spans(events):
    return [((e.period.start - FIRST).days, (e.period.end - FIRST).days) for e in events]


def test_a_rise_over_several_days_is_one_event():
    [event] = spikes(days([*CALM, (30, 50), (2, 20), (90, 110), (12, 30), (2, 20)]))
    assert spans([event]) == [(14, 17)]
    assert (event.negative, event.posts, event.usual) == (134, 210, 0.1)
    assert event.peak == FIRST + timedelta(16)


def test_simmering_trouble_that_boils_over_is_a_second_event():
    assert spans(spikes(days([*CALM, *[(15, 30)] * 4, (200, 220)]))) == [(14, 17), (18, 18)]


@given(st.lists(st.integers(0, 300), min_size=1, max_size=60), st.integers(0, 20))
def test_no_gap_and_no_size_of_upload_is_a_spike(scales, negative):
    counts = [(negative * scale, 20 * scale) if scale else None for scale in scales]
    assert list(spikes(days(counts))) == []


def test_chance_alone_is_seldom_a_spike():
    random = np.random.default_rng(0)
    posts = random.poisson(40, 3650)
    counts = zip(random.binomial(posts, 0.15).tolist(), posts.tolist(), strict=True)
    assert len(list(spikes(days(counts)))) <= 1


def test_a_rise_needs_something_recent_to_rise_from():
    assert list(spikes(days([(90, 100)]))) == []
    assert list(spikes(days([*CALM, *[None] * 40, (90, 100)]))) == []


def test_other_posts_falling_away_is_no_rise():
    assert list(spikes(days([*[(20, 200)] * 14, (15, 20)]))) == []


def test_a_story_is_new_only_if_it_was_hardly_there_and_is_mostly_negative():
    talk = days([*CALM, (6, 25), (6, 25)])
    quiet = [None] * 14
    assert spans([new_story(talk, 1, days([*quiet, (5, 5), (5, 6)]))]) == [(14, 15)]
    assert new_story(talk, 1, days([*[(2, 2)] * 14, (5, 5), (5, 6)])) is None
    assert new_story(talk, 1, days([*quiet, (5, 15), (5, 15)])) is None


def test_with_no_history_only_a_large_story_is_news():
    assert new_story(days([(40, 60)]), 1, days([(10, 10)])) is None
    assert new_story(days([(40, 60)]), 1, days([(35, 36)])).negative == 35


def test_a_level_must_last_and_ends_with_recovery_or_a_long_gap():
    bad = [(9, 10)] * 8
    assert bad_levels(days([*CALM, (500, 510), *CALM])) == []
    assert spans(bad_levels(days([*bad, (1, 10), *bad]))) == [(0, 16)]
    assert spans(bad_levels(days([*bad, *CALM, *bad]))) == [(0, 7), (22, 29)]
    assert spans(bad_levels(days([*bad, *[None] * 40, *bad]))) == [(0, 7), (48, 55)]


def test_one_crisis_is_one_alert_and_another_on_the_same_day_is_not_hidden():
    [spike] = spikes(days([*CALM, (60, 80)]))
    spike = replace(spike, story_id=1)
    echo = replace(spike, dimension=5, negative=10)
    story = new_story(days([*CALM, (60, 80)]), 1, days([*[None] * 14, (70, 70)]))
    other = replace(story, story_id=2, dimension=2)
    later = replace(story, period=Period(date(2026, 5, 1), date(2026, 5, 1)))
    assert distinct_events([story, echo, other, spike, later]) == [spike, other, later]
