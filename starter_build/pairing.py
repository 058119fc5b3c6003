"""Makes the student a third faster: its later layers learn to read two tokens as one."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from classifier.encoder import MEANING_WIDTH, SENSE_WIDTH, Encoder
from starter_build.descent import descend
from starter_build.lessons import Batch
from starter_build.student import Student

PAIR_AT = 2
BATCH, RATE, SOFTNESS = 64, 2.5e-4, 2
MEANING, SIMILARITY, SENSE, CLASSES, ORGANISATION = 8, 8, 5, 2, 0.05


def pair(student: Student, former: Encoder, repeats: np.ndarray, labels: float) -> None:
    """It imitates its `former` self, so the heads stay as they are. `labels` is their weight."""
    student.network.pair_at = PAIR_AT

    def loss(batch: Batch) -> Tensor:
        given = student.embed(batch.tokens)
        wanted = torch.from_numpy(former.run(batch.tokens))
        meanings, senses = zip(
            *(each.split([MEANING_WIDTH, SENSE_WIDTH], 1) for each in (given, wanted)), strict=True
        )
        losses = MEANING * _apart(*meanings) + SENSE * _apart(*senses)
        losses += SIMILARITY * _apart(*map(student.similarity, meanings))
        for name, head in student.heads.items():
            if name == "organisation":
                losses += ORGANISATION * (head(given) - head(wanted)).diff().squeeze(1) ** 2
            else:
                ours, theirs = ((head(each) / SOFTNESS).log_softmax(-1) for each in (given, wanted))
                losses += CLASSES * (theirs.exp() * (theirs - ours)).sum(1)
        return (losses.sum() + labels * student.label_loss(given, batch)) / BATCH

    batches = student.lessons.batches(repeats, np.random.default_rng(0), BATCH)
    descend([{"params": student.network.parameters(), "lr": RATE}], loss, batches)


def _apart(given: Tensor, wanted: Tensor) -> Tensor:
    return 1 - functional.cosine_similarity(given, wanted)
