import pytest
from django.urls import reverse

from classifier.model import Methods, Model
from classifier.papers.methods import fit_method
from classifier.posts import Example
from classifier.tasks import Task
from repweb.jobs.running import run_jobs
from repweb.wikipedia.index import current_wikipedia
from tests.research.labelling import label
from tests.support.factories import make_mention


@pytest.fixture
def explain(analyst, client_for):
    def explain(mention, user=analyst):
        return client_for(user).get(reverse("research:explanation", args=[mention.pk]))

    return explain


def test_categories_that_the_model_does_not_read_are_not_given_as_reasons(mentions, explain):
    response = explain(mentions[0])
    explanation = response.context["explanation"]
    assert [match.article for match in explanation.matches] == ["Fraud"]
    assert explanation.matches[0].weight is None
    assert "category" not in {bar.kind for each in explanation.predictions for bar in each.bars}
    assert "are not reasons" in response.text
    assert "<mark>Fraud</mark></a>&lt;/i&gt;" in response.text


def test_a_forests_reason_comes_with_its_path(entity, mentions, explain, monkeypatch):
    examples = [
        Example(mention.post(), {Task.DIMENSION: mention.verdict(Task.DIMENSION)})
        for mention in mentions[:6] + mentions[12:18]
    ]
    forest = fit_method("associativity", examples * 3, current_wikipedia())
    model = Model(methods=Methods("hybrid", "associativity"), papers={"associativity": forest})
    monkeypatch.setattr("repweb.research.explanations.live_model", lambda entity: model)

    explanation = explain(make_mention(entity, "bribery")).context["explanation"]
    match = next(each for each in explanation.matches if each.weight is not None)
    assert match.score.path == ["Corruption", "Crimes <b>&"]
    assert match.score.depth_significance == 0.5
    dimension = explanation.predictions[1]
    assert dimension.method == "associativity"
    assert {bar.kind for bar in dimension.bars} == {"category"}


def test_an_analysts_verdict_is_said_to_overrule(mentions, analyst, explain):
    label(analyst, mentions[:1], dimension="Innovation")
    assert "Overruled by an analyst" in explain(mentions[0]).text


def test_without_wikipedia_there_are_still_reasons(entity, explain):
    response = explain(make_mention(entity, "Tidewater Bank fined for fraud"))
    assert all(each.bars for each in response.context["explanation"].predictions)
    assert "No Wikipedia is loaded" in response.text


def test_a_viewer_cannot_have_another_entitys_tweet_explained(mentions, rival, viewer, explain):
    assert explain(mentions[0], viewer).status_code == 200
    assert explain(rival.mentions.get(), viewer).status_code == 404


def test_the_comparison_runs_as_a_job_on_the_labels(mentions, analyst, client_for):
    label(analyst, mentions[:12], dimension="Governance")
    label(analyst, mentions[12:], dimension="Workplace")
    client, url = client_for(analyst), reverse("research:compare")
    client.post(url)
    run_jobs()
    response = client.get(url)
    accuracy = {
        method: float(cells[0].value) for method, cells in response.context["tables"][0].rows
    }
    assert len(accuracy) == 7
    assert accuracy["bag-of-words"] > accuracy["largest-class"]
    assert "polarity has 0" in response.text
    assert "Relative associativity (Eq. 13)" in client.get(reverse("research:index")).text
