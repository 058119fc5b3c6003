from django.urls import reverse

from classifier.tasks import Task
from repweb.labelling.actions import label_mentions
from repweb.labelling.review import review_queue
from repweb.mentions.models import Prediction
from tests.support.factories import make_mention

CUTS, MORE_CUTS = "The bank will cut 500 jobs", "The bank will cut 600 jobs"
GOAL, FINE = "What a goal in the cup final", "The regulator fined the lender"


def doubtful(entity, text, confidence, **fields):
    pk = make_mention(entity, text, **fields).pk
    Prediction.objects.filter(pk=pk).update(dimension_confidence=confidence)
    return pk


def test_uncertain_and_unlike_tweets_come_first(entity):
    sure = doubtful(entity, FINE, 0.8)
    cuts, more_cuts = doubtful(entity, CUTS, 0.3), doubtful(entity, MORE_CUTS, 0.31)
    goal = doubtful(entity, GOAL, 0.5)
    doubtful(entity, "A tide table", 0.1, relevance="unrelated")
    assert review_queue(entity, Task.DIMENSION) == [cuts, goal, sure, more_cuts]
    label_mentions(None, [cuts], {Task.DIMENSION: "Workplace"})
    assert review_queue(entity, Task.DIMENSION) == [goal, sure, more_cuts]


def test_a_repeated_tweet_comes_sooner_and_once(entity):
    single = doubtful(entity, GOAL, 0.5)
    copies = [doubtful(entity, f"RT @user{number}: {FINE}", 0.6) for number in range(8)]
    first, second = review_queue(entity, Task.DIMENSION)
    assert (first in copies, second) == (True, single)
    assert review_queue(entity, seen=[first]) == [single]


def test_tweets_hidden_as_unrelated_with_doubt_are_put_up_first(entity):
    doubtful(entity, GOAL, 0.5)
    hidden = make_mention(entity, FINE, relevance="unrelated").pk
    Prediction.objects.filter(pk=hidden).update(relevance_confidence=0.55)
    assert review_queue(entity)[0] == hidden


def test_the_audit_sends_no_prediction_and_wants_a_whole_answer(entity, analyst, client_for):
    make_mention(entity, FINE)
    client = client_for(analyst)
    [card] = client.post(reverse("labelling:audit_next", args=[entity.pk])).json()["cards"]
    assert card.keys() == {"id", "text", "author", "date", "url"}
    answer = client.post(card["url"], {"relevance": "related", "dimension": "Governance"})
    assert (answer.status_code, "polarity" in answer.json()["error"]) == (400, True)
