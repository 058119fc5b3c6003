"""python -m starter_build {weights,left-out} DATA WORK"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch

from classifier.encoder import Encoder
from classifier.vocabulary import Vocabulary
from starter_build.assembly import fit_blend, task_weights, word_weights
from starter_build.corpus import read_corpus
from starter_build.course import Course
from starter_build.left_out import measure_left_out
from starter_build.relevance import relevance_weights
from starter_build.student import Student
from starter_build.writing import write_encoder, write_heads


def calibrate(course: Course, student: Student) -> dict[str, list[float]]:
    """The held-out texts, which the student has not yet seen, show how far to trust it."""
    path, corpus = course.work / "blend.json", course.corpus
    if not path.exists():
        encoder = Encoder(course.vocabulary, student.network.to_onnx(course.typical))
        embeddings = encoder.embed([corpus.texts[row] for row in np.flatnonzero(corpus.held_out)])
        words = word_weights(course, ~corpus.held_out)
        path.write_text(json.dumps(fit_blend(course, student, words, embeddings)))
    return json.loads(path.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds the starter. See docs/model-card.md.")
    parser.add_argument("goal", choices=["weights", "left-out"])
    parser.add_argument("data", type=Path, help="the folder with replab, dimensions and polarity")
    parser.add_argument("work", type=Path, help="for finished steps; empty it to start again")
    options = parser.parse_args()
    torch.set_num_threads(1)  # so that a rebuild repeats the same sums
    course = Course(read_corpus(options.data), Vocabulary.load(options.work), options.work)
    student = course.second_stage(~course.corpus.held_out, "second")
    blend = calibrate(course, student)
    if options.goal == "left-out":
        measure_left_out(course, blend)
        return
    student = course.last_stage(student)
    weights = task_weights(
        course, student, word_weights(course, np.ones(len(course.corpus), bool)), blend
    )
    encoder = write_encoder(course, student)
    write_heads(weights + relevance_weights(options.data, encoder), course.rarity)


if __name__ == "__main__":
    main()
