from hypothesis import given
from hypothesis import strategies as st

from repweb.dashboards.coverage import coverage_of
from repweb.dashboards.periods import Period, total_days
from tests.dashboards.posts import day


def steady(days, posts=20):
    return {day(number): posts for number in days}


def covered(*batches, partial=()):
    return coverage_of(dict(enumerate(batches)), set(partial))


def between(first, last):
    return Period(day(first), day(last))


def test_a_hole_inside_one_batch_is_a_gap():
    coverage = covered(steady(range(10)) | steady(range(50, 70)))
    assert coverage.periods == [between(0, 9), between(50, 69)]
    assert coverage.gaps(between(5, 75)) == [between(10, 49), between(70, 75)]


def test_one_missing_day_is_a_gap_only_where_posts_are_frequent():
    days = [*range(5), *range(6, 12)]
    assert len(covered(steady(days, 500)).periods) == 2
    assert len(covered(steady(days, 3)).periods) == 1


def test_a_seldom_mentioned_entity_has_no_gaps():
    assert covered(steady([0, 3, 4, 13, 20, 22, 31, 40], 1)).periods == [between(0, 40)]


def test_old_posts_that_came_with_retweets_cover_nothing():
    coverage = covered(steady([-400, -30, -2, -1], 1) | steady(range(20), 40))
    assert coverage.periods == [between(0, 19)]
    assert (coverage.strays, coverage.extent) == (4, between(-400, 19))


def test_strays_may_have_more_days_than_the_collection():
    coverage = covered(steady(range(-60, 0, 3), 1) | steady(range(8), 80))
    assert coverage.periods == [between(0, 7)]


def test_a_post_with_a_future_date_does_not_move_the_period():
    assert covered(steady(range(30)) | steady([900], 1)).default_period() == between(16, 29)


def test_the_quiet_days_before_a_crisis_are_covered():
    assert covered(steady(range(4), 8) | steady(range(4, 10), 500)).periods == [between(0, 9)]


def test_a_quiet_day_between_two_uploads_is_no_gap():
    assert len(covered(steady(range(6), 2), steady(range(7, 14), 2)).periods) == 1
    assert len(covered(steady(range(6), 50), steady(range(7, 14), 50)).periods) == 2


def test_the_default_period_leaves_room_for_the_one_before():
    lengths = [covered(steady(range(days))).default_period().days for days in (9, 14, 35, 300)]
    assert lengths == [9, 7, 14, 28]


def test_a_small_or_mostly_undated_upload_shows_all_dates():
    assert covered(steady(range(30), 2)).default_period() is None
    assert covered(steady(range(10)) | {None: 300}).default_period() is None


def test_periods_with_a_gap_or_a_sample_cannot_be_compared():
    now, before = between(7, 13), between(0, 6)
    assert covered(steady(range(14))).incomparable(now, before) == ""
    assert "only 4 of the 7" in covered(steady(range(3, 14))).incomparable(now, before)
    halves = steady(range(7)), steady(range(7, 14))
    assert "sample" in covered(*halves, partial=[0]).incomparable(now, before)


def test_a_full_upload_makes_up_for_a_sample():
    coverage = covered(steady(range(14), 2), steady(range(14)), partial=[0])
    assert not coverage.is_sampled(between(0, 13))


def test_a_bigger_upload_is_uneven_but_a_spike_is_not():
    now, before = between(7, 13), between(0, 6)
    assert "10 times" in covered(steady(range(7)), steady(range(7, 14), 200)).uneven(now, before)
    assert not covered(steady(range(14)) | steady([11, 12], 900)).uneven(now, before)


def test_data_is_stale_after_a_week():
    coverage = covered(steady(range(10)))
    assert [coverage.days_stale(day(today)) for today in (9, 16, 17)] == [0, 0, 8]


batches = st.dictionaries(st.integers(0, 120).map(day), st.integers(1, 300), min_size=1)


@given(st.lists(batches, min_size=1, max_size=3), st.integers(-5, 120), st.integers(0, 60))
def test_every_day_is_either_covered_or_in_a_gap(posts, first, length):
    coverage, period = covered(*posts), between(first, first + length)
    gaps = coverage.gaps(period)
    assert coverage.periods
    assert coverage.covered_days(period) + total_days(gaps) == period.days
    assert all(coverage.covers(one) != any(one in gap for gap in gaps) for one in period.dates())
