"""The training loop that all stages share."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from tqdm import tqdm

from starter_build.lessons import Batch

WARMING_STEPS = 60


def descend(
    groups: list[dict[str, Any]], loss: Callable[[Batch], torch.Tensor], batches: Sequence[Batch]
) -> None:
    """`groups` are parameters with their highest learning rates."""
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARMING_STEPS, 1) * (1 - step / len(batches))
    )
    for batch in tqdm(batches, mininterval=30):
        loss(batch).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
