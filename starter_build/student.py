"""Fine-tunes the first layers on the tasks, while they learn to imitate all twelve."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from classifier.encoder import MEANING_WIDTH, SENSE_WIDTH, WIDTH, Encoder, normalized
from classifier.tasks import CLASSES
from starter_build.corpus import HEADS
from starter_build.descent import descend
from starter_build.lessons import Batch, Lessons
from starter_build.network import Network

DEPTH, FEED_FORWARD = 6, 768
BATCH = 48
SENSES, DECOY_SENSES = 0.8, 0.5
# Cosines are multiplied by these: of a post with each sense, and of the true sense with each.
SENSE_SHARPNESS, TRUTH_SHARPNESS = 12.0, 16.0
# In use, the student's own vector of a description stands in for the teacher's.
SENSE_NOISE = 0.02


class Student(nn.Module):
    def __init__(self, lessons: Lessons) -> None:
        super().__init__()
        self.lessons = lessons
        self.network = Network(lessons.vocabulary, DEPTH)
        self.network.narrow(lessons.typical, FEED_FORWARD)
        self.similarity = nn.Linear(MEANING_WIDTH, MEANING_WIDTH, bias=False)
        self.description = nn.Linear(MEANING_WIDTH, SENSE_WIDTH)
        self.heads = nn.ModuleDict(
            {head: nn.Linear(WIDTH, len(CLASSES[task])) for head, task in HEADS.items()}
        )
        self._usual = lessons.senses.mean(axis=0)
        self._distinct = torch.from_numpy(normalized(lessons.senses - self._usual))
        self._akin = self._akin_to(lessons.senses)
        weights = lessons.sense_weights.repeat(2)
        uses = np.bincount(lessons.sense_numbers.ravel(), weights, len(lessons.senses))
        # With how common a sense is given, a cosine need only say how well it fits the post.
        self._commonness = (torch.from_numpy(uses).float() @ self._akin + 1e-3).log()

    @torch.no_grad()
    def align(self, sample: int = 4000) -> None:
        """Starts the maps from the base model's vectors at their least-squares fits."""
        count = len(self.lessons.parts)
        batches = self.lessons.batches(
            np.full(count, sample / count), np.random.default_rng(0), BATCH
        )
        pooled = torch.cat([self.embed(batch.tokens)[:, :MEANING_WIDTH] for batch in batches])
        wanted = self.lessons.vectors[np.concatenate([batch.rows for batch in batches])]
        gram = pooled.T @ pooled + 50 * torch.eye(MEANING_WIDTH)
        fit = torch.linalg.solve(gram, pooled.T @ torch.from_numpy(wanted) * MEANING_WIDTH**0.5)
        self.similarity.weight.copy_(fit.T)
        senses = torch.from_numpy(self.lessons.senses)
        axes = torch.linalg.svd(senses - senses.mean(0), full_matrices=False)[2][:SENSE_WIDTH]
        self.description.load_state_dict({"weight": axes, "bias": -axes @ senses.mean(0)})
        self.network.sense.copy_((fit @ axes.T).repeat(2, 1) / 2)
        self.network.marker.normal_(0, 0.03)

    def embed(self, tokens: np.ndarray) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            return self.network(tokens)

    def to_onnx(self) -> bytes:
        return self.network.to_onnx(self.lessons.typical)

    def encoder(self) -> Encoder:
        return Encoder(self.lessons.vocabulary, self.to_onnx())

    def loss(self, batch: Batch, imitation: float) -> Tensor:
        embeddings, lessons = self.embed(batch.tokens), self.lessons
        likeness = functional.cosine_similarity(
            self.similarity(embeddings[:, :MEANING_WIDTH]),
            torch.from_numpy(lessons.vectors[batch.rows]),
        )
        loss = imitation * (1 - likeness) @ torch.from_numpy(1 - 0.8 * batch.renamed).float()
        is_decoy = batch.decoys >= 0
        is_post = (batch.rows < len(lessons.corpus)) & ~is_decoy
        posts, rows = embeddings[is_post], batch.rows[is_post]
        loss = loss + self.label_loss(embeddings, batch)
        decoys = embeddings[is_decoy]
        loss = loss - self.heads["organisation"](decoys).log_softmax(-1)[:, 1].sum()

        whole, brief = self._akin[lessons.sense_numbers[rows].T]
        weights = torch.from_numpy(lessons.sense_weights[rows, None]).float()
        words = self._akin_to(lessons.word_vectors[batch.decoys[is_decoy]])
        wanted = torch.cat([weights * (0.8 * whole + 0.2 * brief), DECOY_SENSES * words])
        senses = torch.cat([posts, decoys])[:, MEANING_WIDTH:]
        return (loss - SENSES * (wanted * self._sense_scores(senses).log_softmax(-1)).sum()) / BATCH

    def label_loss(self, embeddings: Tensor, batch: Batch) -> Tensor:
        corpus, loss = self.lessons.corpus, torch.zeros(())
        is_post = (batch.rows < len(corpus)) & (batch.decoys < 0)
        for head, targets in corpus.targets.items():
            # RepLab's polarity differs so much between entities that it goes with the name.
            counts = ~(batch.renamed[is_post, None] & (head == "replab_polarity"))
            chances = self.heads[head](embeddings[is_post]).log_softmax(-1)
            loss = loss - (torch.from_numpy(targets[batch.rows[is_post]] * counts) * chances).sum()
        return loss

    def _sense_scores(self, senses: Tensor) -> Tensor:
        """Of all descriptions, a post must pick those like the one of its name's sense."""
        with torch.autocast("cpu", torch.bfloat16):
            centres = self.description(torch.from_numpy(self.lessons.senses))
        noise = SENSE_NOISE * self.description.weight.norm(dim=1) * torch.randn(centres.shape)
        cosines = functional.normalize(senses) @ functional.normalize(centres.float() + noise).T
        return SENSE_SHARPNESS * cosines + self._commonness

    def _akin_to(self, vectors: np.ndarray) -> Tensor:
        """For each of the teacher's vectors, a share for every description."""
        centred = torch.from_numpy(normalized(vectors - self._usual))
        return (TRUTH_SHARPNESS * centred @ self._distinct.T).softmax(-1)

    def study(self, repeats: np.ndarray, rate: float, imitation: float) -> None:
        random = np.random.default_rng(int(repeats.sum()))
        own = [part for name, part in self.named_parameters() if not name.startswith("network")]
        groups = [{"params": self.network.parameters(), "lr": rate}, {"params": own, "lr": 1e-3}]
        batches = self.lessons.batches(repeats, random, BATCH)
        descend(groups, lambda batch: self.loss(batch, imitation), batches)
