"""Accuracy in an unseen industry: the second stage is repeated without each source in turn."""

import json
from pathlib import Path

import numpy as np

from classifier.encoder import Encoder, normalized
from classifier.tasks import Task
from starter_build.assembly import task_weights, word_weights
from starter_build.course import Course

RESULTS = Path(__file__).parent / "left-out.json"
# What each build goes without. Six sources of dimensions and four of polarity share four builds,
# to save time; the two sets of complaints have posts in common.
ABSENCES = (
    ("complaints", "polarity-complaints"),
    ("finance-news", "polarity-sanders"),
    ("brands-2013", "corporate-messaging", "polarity-sentfin"),
    ("sentivent", "replab-universities", "polarity-crowdflower-apple"),
)
# Of the shipped student's second stage, to save time.
LENGTH = 0.3


def measure_left_out(course: Course, blend: dict[str, list[float]]) -> None:
    corpus = course.corpus
    results: dict[str, dict[str, float]] = {Task.DIMENSION: {}, Task.POLARITY: {}}
    for absent in ABSENCES:
        hidden = {corpus.texts[row] for row in np.flatnonzero(np.isin(corpus.source, absent))}
        usable = np.array([text not in hidden for text in corpus.texts])
        student = course.second_stage(usable, f"without-{absent[0]}", LENGTH)
        encoder = Encoder(course.vocabulary, student.network.to_onnx(course.typical))
        weights = task_weights(course, student, word_weights(course, usable), blend)
        for source in absent:
            task = Task.POLARITY if source.startswith("polarity-") else Task.DIMENSION
            rows = np.flatnonzero(corpus.source == source)
            blocks = {
                "embedding": normalized(encoder.embed([corpus.texts[row] for row in rows])),
                "words": course.words[rows],
                "bias": np.ones((len(rows), 1)),
            }
            own = [part for part in weights if part.task == task]
            scores = sum(part.apply(blocks[part.block]) for part in own)
            accuracy = np.mean(np.argmax(scores, axis=1) == corpus.labels[task][rows])
            results[task][source.removeprefix("polarity-")] = round(float(accuracy), 3)
        print(json.dumps(results))
    RESULTS.write_text(json.dumps(results, indent=2) + "\n")
