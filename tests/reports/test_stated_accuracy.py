"""The figures that a report gives a client must be those of the weights that ship."""

import json
from pathlib import Path

import numpy as np
import pytest

from classifier.context import with_contexts
from classifier.evaluation.datasets import read_examples
from classifier.model import Model
from classifier.tasks import Task
from classifier.training import label_numbers
from repweb.reports.method import STARTER_ACCURACY
from repweb.training.embeddings import encoder

LEFT_OUT = Path(__file__).parents[2] / "starter_build/left-out.json"


def test_relevance_is_as_accurate_as_reports_say(shared):
    weps = shared / "data" / "weps"
    examples = read_examples(weps / "dev.csv.gz", weps / "entities.csv")[::2]
    posts = [example.post for example in examples]
    embeddings = encoder().embed(posts)
    posts = with_contexts(posts, embeddings, encoder(), None)
    answers = Model.starter().predict(posts, embeddings)[Task.RELEVANCE].argmax(axis=1)
    accuracy = np.mean(answers == label_numbers(examples, Task.RELEVANCE))
    assert accuracy == pytest.approx(STARTER_ACCURACY[Task.RELEVANCE], abs=0.02)


@pytest.mark.parametrize("task", [Task.DIMENSION, Task.POLARITY])
def test_the_other_figures_are_those_that_the_build_recorded(task):
    by_source = json.loads(LEFT_OUT.read_text())[task]
    assert np.mean(list(by_source.values())) == pytest.approx(STARTER_ACCURACY[task], abs=0.005)
