import json

import pytest

from repweb.wikipedia.sample import load_sample_graph
from tests.support.factories import make_entity, make_mention

ARTICLES = {
    "Tidewater Bank": ["Banks of Ruritania", "Companies established in 1901"],
    "Tidewater Bank (song)": ["Sea shanties"],
    "Fraud": ["Crimes <b>&"],
    "Bribery": ["Corruption"],
    "Salary": ["Employment"],
    "Bad news": ["2003 films"],
}


@pytest.fixture
def wikipedia(db, tmp_path):
    articles = [
        {"title": title, "abstract": f"About {title}.", "categories": categories}
        for title, categories in ARTICLES.items()
    ]
    graph = {"articles": articles, "category_parents": {"Corruption": ["Crimes <b>&"]}}
    (tmp_path / "graph.json").write_text(json.dumps({**graph, "disambiguations": {}}))
    assert load_sample_graph(tmp_path / "graph.json")


@pytest.fixture
def mentions(entity, wikipedia):
    """Twelve predicted as Governance, of which six say fraud, and twelve as Workplace."""
    texts = {
        "Governance": ["<i>Fraud</i> at Tidewater Bank, bad news", "Tidewater Bank bribery"],
        "Workplace": ["my salary is late", "a new desk"],
    }
    return [
        make_mention(entity, f"{text} {number}", dimension=dimension)
        for dimension, own in texts.items()
        for text in own
        for number in range(6)
    ]


@pytest.fixture
def rival(wikipedia):
    rival = make_entity("Harbour Bank")
    make_mention(rival, "Harbour fraud", dimension="Governance")
    return rival
