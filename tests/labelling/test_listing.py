import random
from collections import Counter
from datetime import timedelta

import pytest
from django.urls import reverse

from repweb.labelling import listing
from repweb.labelling.listing import list_mentions
from repweb.labelling.similar import similar_mentions
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Mention
from tests.support.factories import NOON, make_entity, make_mention

HOSTILE = '<img src=x onerror="alert(1)">'


def all_rows(selection, **options):
    rows, after = [], ""
    while True:
        page = list_mentions(selection, after, **options)
        rows += [(mention.pk, copies) for mention, copies in page.rows]
        if not (after := page.next):
            return rows


@pytest.mark.parametrize("seed", range(3))
def test_paging_lists_each_text_once_and_accounts_for_every_mention(entity, seed, monkeypatch):
    monkeypatch.setattr(listing, "MANY_COPIES", 5)
    monkeypatch.setattr(listing, "MAX_READS", 2)
    chance, entities = random.Random(seed), [entity, make_entity("Harbour Bank")]
    times = [None, *(NOON + timedelta(microseconds=step) for step in range(6))]
    for _ in range(70):
        make_mention(
            chance.choice(entities),
            f"Post number {int(chance.random() ** 3 * 25)}",
            created_at=chance.choice(times),
            polarity=chance.choice(["negative", "neutral"]),
        )
    for parameters in ({}, {"entity": entity.pk}, {"polarity": "negative"}, {"q": "post"}):
        selection = MentionFilter(None, parameters)
        ordered = list(selection.mentions().order_by(*Mention.NEWEST_FIRST))
        copies = Counter((m.entity_id, m.copy_key) for m in ordered)
        newest = {(m.entity_id, m.copy_key): m.pk for m in reversed(ordered)}
        assert all_rows(selection, size=4) == [(newest[text], n) for text, n in copies.items()]
        assert all_rows(selection, size=9, collapse=False) == [(m.pk, 1) for m in ordered]


def test_the_total_counts_copies_and_each_filter_can_be_removed(entity, analyst, client_for):
    for number in range(70):
        make_mention(entity, f"Fees {number // 2} #greed", polarity="negative")
    make_mention(entity, "Fees are fine")
    query = "polarity=negative&q=fees&hashtag=greed&since=2026-03-01T00%3A00%3A00Z"
    client = client_for(analyst)
    page = client.get(f"{reverse('labelling:entity_tweets', args=[entity.pk])}?{query}")
    assert page.context["total"] == 70
    assert page.text.count("2 copies") == listing.PAGE_SIZE
    assert '<input type="hidden" name="hashtag" value="greed">' in page.text
    chips = page.context["bar"]["chips"]
    assert sorted(chip.text for chip in chips) == [
        "1 Mar 2026, 00:00 UTC",
        "fees",
        "greed",
        "negative",
    ]
    assert all(chip.without.count("=") == 3 for chip in chips)


@pytest.mark.parametrize(
    "query", ["after=soon", "after=2026-13-01_4", "dimension=sport", "start=x"]
)
def test_a_bad_address_is_refused(analyst, client_for, query):
    assert client_for(analyst).get(f"{reverse('labelling:tweets')}?{query}").status_code == 400


def test_a_viewer_sees_only_granted_tweets_and_no_colleague(entity, viewer, analyst, client_for):
    own, hidden = make_mention(entity), make_mention(make_entity("Secret Corp"), "Secret plans")
    client_for(analyst).post(reverse("labelling:correct", args=[own.pk]), {"label": "Workplace"})
    client = client_for(viewer)
    pages = [
        reverse(f"labelling:{name}", args=[own.pk]) for name in ("tweet", "history", "similar")
    ]
    search = reverse("labelling:tweets")
    for url in (*pages, search, f"{search}?entity={hidden.entity_id}&batch={own.batch_id}"):
        text = client.get(url).text
        assert not any(word in text for word in ("Secret", "by analyst", "test.csv", "hx-post"))
    for name in ("tweet", "history", "similar"):
        assert client.get(reverse(f"labelling:{name}", args=[hidden.pk])).status_code == 404
    assert client.get(f"{search}?reviewer=analyst").status_code == 403
    viewer.granted.clear()
    assert client.get(search).context["total"] == 0


def test_a_tweets_text_stays_text(analyst, client_for):
    entity = make_entity(HOSTILE)
    mention = make_mention(entity, HOSTILE, author=HOSTILE, link="javascript:alert(1)")
    client = client_for(analyst)
    for url in (reverse("labelling:tweets"), mention.get_absolute_url()):
        text = client.get(url, {"author": HOSTILE}).text
        assert "&lt;img src=x" in text
        assert "<img src=x" not in text
        assert "javascript:" not in text


def test_more_like_this_goes_by_meaning_in_any_language(entity):
    texts = [
        "The bank will lay off hundreds of workers",
        "RT @news: The bank will lay off hundreds of workers",
        "El banco despedirá a cientos de trabajadores",
        "Lovely goal in the cup final tonight",
    ]
    first, copy, spanish, _ = (make_mention(entity, text) for text in texts)
    make_mention(make_entity("Harbour Bank"), "The bank will lay off hundreds of staff")
    assert [mention for mention, _ in similar_mentions(first)] == [spanish]
    assert [mention for mention, _ in similar_mentions(copy)] == [spanish]


def test_more_like_this_reaches_far_back_in_a_large_entity(entity, monkeypatch):
    monkeypatch.setattr("repweb.labelling.similar.POOL", 2)
    old = make_mention(entity, "Redundancies at the bank", created_at=NOON - timedelta(300))
    for number in range(6):
        make_mention(entity, f"Goal number {number} in the cup final")
    new = make_mention(entity, "More redundancies announced by the bank")
    assert similar_mentions(new)[0][0] == old


def test_a_search_with_very_many_matches_is_counted_on_request(
    entity, analyst, client_for, monkeypatch
):
    monkeypatch.setattr("repweb.labelling.views.tweets.COUNTED_AT_ONCE", 31)
    for number in range(33):
        make_mention(entity, f"Fees again {number}")
    client = client_for(analyst)
    assert "More than 31 tweets" in client.get("/tweets/?q=fees").text
    assert "Label all 33" in client.get("/tweets/?q=fees&count=all").text
    assert "33 tweets" in client.get("/tweets/?language=en").text
