"""Writes the files of classifier/starter."""

import hashlib

import numpy as np
from safetensors.numpy import save

from classifier.encoder import (
    LAYERS_FILE,
    MEANING_WIDTH,
    SPACE_FILE,
    STARTER_DIR,
    Encoder,
    normalized,
)
from classifier.heads import HEADS_FILE, Weights, weights_state
from classifier.packing import pack
from starter_build.assembly import head_of
from starter_build.student import Student


def write_encoder(student: Student) -> Encoder:
    layers, corpus = student.to_onnx(), student.lessons.corpus
    encoder = Encoder(student.lessons.vocabulary, layers)
    (STARTER_DIR / LAYERS_FILE).write_bytes(layers)
    (STARTER_DIR / SPACE_FILE).write_bytes(save(_space(student, encoder.embed(corpus.posts[::15]))))
    return encoder


def write_heads(weights: list[Weights], rarity: np.ndarray) -> None:
    names, arrays = weights_state(weights)
    arrays["rarity"] = rarity.astype(np.float16)
    version = hashlib.sha256(pack({}, arrays)).hexdigest()[:12]
    (STARTER_DIR / HEADS_FILE).write_bytes(pack({"weights": names, "version": version}, arrays))


def _space(student: Student, embeddings: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays that `classifier.encoder` reads embeddings by, from typical embeddings."""
    odds, bias = (part @ [1, -1] for part in head_of(student, "organisation"))
    arrays = {
        "similarity": student.similarity.weight.detach().numpy().T,
        "description": student.description.weight.detach().numpy().T,
        "description_bias": student.description.bias.detach().numpy(),
        "organisation": odds,
        "organisation_bias": bias,
    }
    parts = np.split(embeddings, [MEANING_WIDTH], axis=1)
    arrays["common"] = normalized(parts[0] @ arrays["similarity"]).mean(axis=0)
    for name, vectors in zip(("meaning", "sense"), map(normalized, parts), strict=True):
        variances, axes = np.linalg.eigh(np.cov(vectors.T))
        arrays[f"{name}_centre"] = vectors.mean(axis=0)
        arrays[f"{name}_whitening"] = axes / np.sqrt(variances + variances.mean())
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
