"""The figures that a report gives a client must be those of the weights that ship."""

import numpy as np
import pytest

from classifier.context import with_contexts
from classifier.evaluation.datasets import read_examples
from classifier.model import Model
from classifier.tasks import CLASSES, Task
from repweb.reports.method import STARTER_ACCURACY
from repweb.training.embeddings import encoder


@pytest.mark.parametrize(("folder", "step", "tasks"), [
    ("dimensions", 1, [Task.DIMENSION]),
    ("replab", 8, [Task.RELEVANCE, Task.POLARITY]),
])  # fmt: skip
def test_the_starter_is_as_accurate_as_reports_say(shared, folder, step, tasks):
    data = shared / "data"
    examples = read_examples(data / folder / "dev.csv.gz", data / "replab" / "entities.csv")[::step]
    posts = [example.post for example in examples]
    embeddings = encoder().embed([post.text for post in posts])
    posts = with_contexts(posts, embeddings, encoder(), None)
    chances = Model.starter().predict(posts, embeddings, None)
    measured = {
        task: np.mean(
            [
                CLASSES[task][row.argmax()] == example.labels[task]
                for row, example in zip(chances[task], examples, strict=True)
                if task in example.labels
            ]
        )
        for task in tasks
    }
    assert measured == pytest.approx({task: STARTER_ACCURACY[task] for task in tasks}, abs=0.025)
