"""Fine-tunes the first layers on the tasks, while they learn to imitate all twelve."""

import sys
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from classifier.encoder import WIDTH, normalized
from classifier.tasks import CLASSES
from classifier.vocabulary import Vocabulary
from starter_build.corpus import HEADS
from starter_build.network import Network, Tokens, equal_length_batches

DEPTH, FEED_FORWARD = 4, 768
BATCH = 48
IMITATION = 10.0
DROPPED_TOKENS = 0.15
SWAPPED_POSTS, SWAPPED_TOKENS, NEIGHBOURS = 0.3, 0.5, 24


@dataclass(frozen=True)
class Lessons:
    tokens: Tokens
    vectors: np.ndarray  # the full encoder's
    targets: dict[str, np.ndarray]  # a row's sum is its weight
    neighbours: np.ndarray


class Student(nn.Module):
    def __init__(self, vocabulary: Vocabulary, typical: Tokens) -> None:
        super().__init__()
        self.network = Network(vocabulary, DEPTH)
        self.network.narrow(typical, FEED_FORWARD)
        self.similarity = nn.Linear(WIDTH, WIDTH, bias=False)
        self.heads = nn.ModuleDict(
            {head: nn.Linear(WIDTH, len(CLASSES[task])) for head, task in HEADS.items()}
        )

    @torch.no_grad()
    def align(self, lessons: Lessons, sample: int = 4000) -> None:
        """Starts the map to the full encoder's vectors at its least-squares fit."""
        rows = np.random.default_rng(0).permutation(len(lessons.tokens))[:sample]
        pooled = torch.empty(len(rows), WIDTH)
        for part in equal_length_batches([lessons.tokens[row] for row in rows], BATCH):
            pooled[part] = self._pooled(np.array([lessons.tokens[row] for row in rows[part]]))
        wanted = torch.from_numpy(lessons.vectors[rows]) * WIDTH**0.5
        gram = pooled.T @ pooled + 50 * torch.eye(WIDTH)
        self.similarity.weight.copy_(torch.linalg.solve(gram, pooled.T @ wanted).T)

    def _pooled(self, tokens: np.ndarray) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            pooled = self.network(tokens)
        return functional.normalize(pooled.float()) * WIDTH**0.5  # only the direction is stored

    def loss(self, tokens: np.ndarray, rows: np.ndarray, lessons: Lessons) -> torch.Tensor:
        pooled = self._pooled(tokens)
        wanted = torch.from_numpy(lessons.vectors[rows])
        loss = IMITATION * (1 - functional.cosine_similarity(self.similarity(pooled), wanted)).sum()
        for head, targets in lessons.targets.items():
            chances = self.heads[head](pooled).log_softmax(-1)
            loss = loss - (torch.from_numpy(targets[rows]) * chances).sum()
        return loss / BATCH

    def study(self, lessons: Lessons, repeats: np.ndarray, rate: float) -> None:
        """Sees each text `repeats` times on average, in random order."""
        random = np.random.default_rng(0)
        counts = np.floor(repeats + random.random(len(repeats))).astype(int)
        seen = random.permutation(np.repeat(np.arange(len(repeats)), counts))
        sequences = [lessons.tokens[row] for row in seen]
        batches = [seen[part] for part in equal_length_batches(sequences, BATCH)]
        groups = [
            {"params": self.network.parameters(), "lr": rate},
            {"params": [*self.similarity.parameters(), *self.heads.parameters()], "lr": 1e-3},
        ]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 60, 1) * (1 - step / len(batches))
        )
        for index in tqdm(random.permutation(len(batches)), file=sys.stderr, mininterval=20):
            rows = batches[index]
            tokens = np.array([lessons.tokens[row] for row in rows])
            self.loss(_varied(tokens, lessons.neighbours, random), rows, lessons).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()


def _varied(tokens: np.ndarray, neighbours: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Drops some tokens and swaps others, so that texts are not learnt by heart."""
    draws = random.random(tokens.shape)
    draws[:, [0, -1]] = 1
    dropped = random.binomial(tokens.shape[1] - 2, random.uniform(0, 2 * DROPPED_TOKENS))
    tokens = np.take_along_axis(tokens, np.sort(draws.argsort()[:, dropped:]), axis=1)
    swap = random.random(tokens.shape) < SWAPPED_TOKENS
    swap &= random.random((len(tokens), 1)) < SWAPPED_POSTS
    others = neighbours[tokens, random.integers(NEIGHBOURS, size=tokens.shape)]
    return np.where(swap, others, tokens)


def token_neighbours(vocabulary: Vocabulary, tokens: Tokens, common: int = 9000) -> np.ndarray:
    """For each common token, the nearest others: mostly its translations.

    Swapping them in keeps the student usable in languages that have no training data.
    """
    table = torch.from_numpy(normalized(vocabulary.vectors(np.arange(len(vocabulary))))).bfloat16()
    neighbours = np.repeat(np.arange(len(table), dtype=np.int32)[:, None], NEIGHBOURS, axis=1)
    counts = np.bincount(np.concatenate(tokens))
    counts[:4] = 0  # the special tokens
    for part in np.array_split(np.argsort(-counts)[:common], 30):
        closeness, nearest = (table[part] @ table.T).topk(NEIGHBOURS)
        neighbours[part] = np.where((closeness > 0.36).numpy(), nearest, part[:, None])
    return neighbours
