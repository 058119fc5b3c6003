"""The base model's layers in PyTorch, whole or cut down."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from classifier.encoder import MEANING_WIDTH, SENSE_WIDTH
from classifier.vocabulary import BASE_MODEL, MAX_TOKENS, WEIGHTS_FILE, Vocabulary, base_file
from starter_build.graph import HEADS, to_onnx

BASE_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}
Tokens = Sequence[list[int]]


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (
            nn.Linear(MEANING_WIDTH, MEANING_WIDTH) for _ in range(4)
        )
        self.up, self.down = (
            nn.Linear(MEANING_WIDTH, 4 * MEANING_WIDTH),
            nn.Linear(4 * MEANING_WIDTH, MEANING_WIDTH),
        )
        self.mix_norm, self.down_norm = (
            nn.LayerNorm(MEANING_WIDTH, 1e-12),
            nn.LayerNorm(MEANING_WIDTH, 1e-12),
        )

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (
            part(x).unflatten(-1, (HEADS, -1)).transpose(1, 2).float()
            for part in (self.query, self.key, self.value)
        )
        with torch.autocast("cpu", enabled=False):  # products this small are faster in float32
            attention = (query @ key.transpose(2, 3) * (MEANING_WIDTH / HEADS) ** -0.5).softmax(-1)
            mixed = (attention @ value).transpose(1, 2).flatten(2)
        x = self.mix_norm(x + self.mix(mixed))
        return self.down_norm(x + self.down(functional.gelu(self.up(x))))

    def narrow(self, inputs: Tensor, width: int) -> None:
        """Keeps the `width` most useful feed-forward units, refitted to stand in for all."""
        active = functional.gelu(self.up(inputs))
        kept = (active.std(0) * self.down.weight.norm(dim=0)).topk(width).indices
        design = functional.pad(active[:, kept], (0, 1), value=1.0)
        gram = (design.T @ design).double() + torch.eye(width + 1)
        fit = torch.linalg.solve(gram, (design.T @ self.down(active)).double()).float()
        up, down = nn.Linear(MEANING_WIDTH, width), nn.Linear(width, MEANING_WIDTH)
        up.load_state_dict({"weight": self.up.weight[kept], "bias": self.up.bias[kept]})
        down.load_state_dict({"weight": fit[:-1].T, "bias": fit[-1]})
        self.up, self.down = up, down


class Network(nn.Module):
    """The base model's first `depth` layers. Word vectors stay as they are."""

    def __init__(self, vocabulary: Vocabulary, depth: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.pair_at: int | None = None  # from this layer on, each two tokens go as one
        self.positions = nn.Parameter(torch.empty(MAX_TOKENS, MEANING_WIDTH))
        self.norm = nn.LayerNorm(MEANING_WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(depth))
        with safe_open(base_file(BASE_MODEL, WEIGHTS_FILE), "pt") as base:
            state = {
                "positions": base.get_tensor("embeddings.position_embeddings.weight")[:MAX_TOKENS]
                + base.get_tensor("embeddings.token_type_embeddings.weight")[0]
            }
            for part in ("weight", "bias"):
                state[f"norm.{part}"] = base.get_tensor(f"embeddings.LayerNorm.{part}")
                for index in range(depth):
                    for name, theirs in BASE_NAMES.items():
                        tensor = base.get_tensor(f"encoder.layer.{index}.{theirs}.{part}")
                        state[f"layers.{index}.{name}.{part}"] = tensor
        self.load_state_dict(state)
        self.marker = nn.Parameter(torch.zeros(MEANING_WIDTH))
        self.sense = nn.Parameter(0.03 * torch.randn(2 * MEANING_WIDTH, SENSE_WIDTH))

    def forward(self, tokens: np.ndarray) -> Tensor:
        """Embeddings, of which each part's numbers have a mean square of one."""
        words, marks = map(torch.from_numpy, self.vocabulary.inputs(tokens).values())
        x = self.norm(words + marks * self.marker + self.positions[: tokens.shape[1]])
        for number, layer in enumerate(self.layers):
            if number == self.pair_at:  # one token left over is the end mark, and is dropped
                x = (x[:, :-1:2] + x[:, 1::2]) / 2
                marks = torch.maximum(marks[:, :-1:2], marks[:, 1::2])
            x = layer(x)
        mean, named = x.mean(1), (x * marks).sum(1) / marks.sum(1).clamp(1)
        parts = mean, torch.cat([mean, named], 1) @ self.sense
        return torch.cat([functional.rms_norm(part.float(), part.shape[1:]) for part in parts], 1)

    @torch.no_grad()
    def narrow(self, tokens: Tokens, width: int) -> None:
        for layer in self.layers:
            seen: list[Tensor] = []
            self._watch(tokens, {"up": layer.up}, lambda _, x, seen=seen: seen.append(x))
            layer.narrow(torch.cat(seen), width)

    @torch.no_grad()
    def to_onnx(self, tokens: Tokens) -> bytes:
        """`tokens` are typical texts, which set the range of each layer's input."""
        extremes: dict[str, list[Tensor]] = {}
        dense = {name: part for name, part in self.named_modules() if isinstance(part, nn.Linear)}
        self._watch(
            tokens, dense, lambda name, x: extremes.setdefault(name, []).extend(x.aminmax(dim=0))
        )
        ranges = {
            name: torch.stack(torch.stack(seen).aminmax(dim=0)).numpy()
            for name, seen in extremes.items()
        }
        weights = {name: part.numpy() for name, part in self.state_dict().items()}
        return to_onnx(weights, ranges, self.pair_at)

    def _watch(self, tokens: Tokens, parts: dict[str, Any], note: Callable[..., None]) -> None:
        hooks = [
            part.register_forward_pre_hook(lambda _, x, name=name: note(name, x[0].flatten(0, 1)))
            for name, part in parts.items()
        ]
        for rows in equal_length_batches(tokens, 32):
            self(np.array([tokens[row] for row in rows]))
        for hook in hooks:
            hook.remove()


def equal_length_batches(tokens: Tokens, size: int) -> Iterator[np.ndarray]:
    lengths = np.array([len(sequence) for sequence in tokens])
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        yield from np.array_split(rows, -(-len(rows) // size))
