import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repweb.dashboards.periods import Period
from repweb.dashboards.phrases import common_hashtags, common_phrases
from repweb.dashboards.scores import score, signed
from repweb.dashboards.templatetags.dashboards import compact
from tests.dashboards.posts import day


def of(*counts):
    return score({"polarity": code, "posts": posts} for code, posts in enumerate(counts))


def test_net_sentiment_is_positive_less_negative_over_all():
    assert of(50, 30, 20).net == pytest.approx(0.3)
    assert of(0, 0, 0).net is None


def test_a_post_without_a_polarity_counts_but_does_not_score():
    result = score([{"polarity": 0, "posts": 2}, {"polarity": None, "posts": 3}])
    assert (result.posts, result.net) == (5, 1)


def test_three_posts_that_agree_are_no_certainty():
    few, many = of(0, 0, 3), of(20, 20, 60)
    assert few.is_uncertain and few.high > 0
    assert not many.is_uncertain and many.standing < few.standing


@given(st.tuples(*[st.integers(0, 10**6)] * 3).filter(sum))
def test_the_interval_holds_the_score(counts):
    result = of(*counts)
    assert -1 <= result.low <= result.net <= result.high <= 1
    assert of(*reversed(counts)).low == pytest.approx(-result.high)


@pytest.mark.parametrize("size", [5, 30, 300])
def test_the_interval_holds_the_truth_as_often_as_it_says(size):
    rng = random.Random(size)
    draws = [rng.choices(range(3), [0.2, 0.2, 0.6], k=size) for _ in range(1000)]
    scores = [of(*map(draw.count, range(3))) for draw in draws]
    assert sum(each.low <= -0.4 <= each.high for each in scores) >= 930
    assert sum(one.differs_from(other) for one, other in pairwise(scores)) <= 70


def test_how_figures_are_written():
    assert [signed(value) for value in (0.671, -0.1, -0.001, None)] == [
        "+0.67",
        "−0.10",
        "0.00",
        "–",
    ]
    assert [compact(count) for count in (950, 12_345, 999_999)] == ["950", "12.3k", "1M"]
    assert str(Period(day(-1), day(3))) == "29 Feb – 4 Mar 2012"


def test_phrases_skip_the_entity_and_do_not_repeat_each_other():
    texts = [
        "Tidewater's hidden fees are a scandal https://t.example/fees",
        "More hidden fees at Tidewater, says @watchdog",
        "Tidewater: hidden fees and a cuenta de ahorro",
        "Mi cuenta de ahorro en Tidewater, says @watchdog",
    ]
    assert common_phrases(texts, {"tidewater"}) == ["hidden fees", "cuenta de ahorro"]


def test_hashtags_merge_spellings_and_are_not_numbers_or_parts_of_links():
    texts = ["#Fees #Fees", "#fees #1", "#Fees https://a.example/#top", "#año2012"]
    assert common_hashtags(texts) == ["Fees", "año2012"]
