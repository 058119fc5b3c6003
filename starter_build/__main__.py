"""python -m starter_build {weights,left-out} DATA WORK"""

import argparse
from pathlib import Path

import torch

from classifier.vocabulary import Vocabulary
from starter_build.assembly import Assembly
from starter_build.corpus import Corpus
from starter_build.course import Course
from starter_build.left_out import measure_left_out
from starter_build.relevance import relevance_weights
from starter_build.tables import read_rows
from starter_build.writing import write_encoder, write_heads


def build_weights(course: Course) -> None:
    assembly, student = Assembly(course.paired_stage()), course.last_stage()
    # Cues are read through the starter's files, so those come first.
    relevance = relevance_weights(course.corpus, write_encoder(student))
    write_heads(assembly.weights(student) + relevance, assembly.rarity)


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds the starter. See docs/model-card.md.")
    parser.add_argument("goal", choices=["weights", "left-out"])
    parser.add_argument("data", type=Path, help="the folder with replab, dimensions and polarity")
    parser.add_argument("work", type=Path, help="for finished steps; empty it to start again")
    options = parser.parse_args()
    torch.set_num_threads(1)  # so that a rebuild repeats the same sums
    course = Course(Corpus(read_rows(options.data)), Vocabulary.load(options.work), options.work)
    if options.goal == "weights":
        build_weights(course)
    else:
        measure_left_out(course)


if __name__ == "__main__":
    main()
