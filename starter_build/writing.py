"""Writes the files of classifier/starter."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from classifier.encoder import LAYERS_FILE, SPACE_FILE, STARTER_DIR, Encoder
from classifier.heads import HEADS_FILE, Weights, weights_state
from classifier.packing import pack
from starter_build.assembly import space
from starter_build.course import Course
from starter_build.student import Student


def write_encoder(course: Course, student: Student, folder: Path = STARTER_DIR) -> Encoder:
    layers = student.network.to_onnx(course.typical)
    encoder = Encoder(course.vocabulary, layers)
    arrays = space(student, encoder.embed(course.corpus.texts[::10]))
    (folder / LAYERS_FILE).write_bytes(layers)
    (folder / SPACE_FILE).write_bytes(save(arrays))
    return encoder


def write_heads(weights: list[Weights], rarity: np.ndarray, folder: Path = STARTER_DIR) -> None:
    names, arrays = weights_state(weights)
    arrays["rarity"] = rarity.astype(np.float16)
    version = hashlib.sha256(pack({}, arrays)).hexdigest()[:12]
    (folder / HEADS_FILE).write_bytes(pack({"weights": names, "version": version}, arrays))
