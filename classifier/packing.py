"""Arrays and JSON as one safetensors file."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

_DESCRIPTION = "description.json"


def pack(description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    text = np.frombuffer(json.dumps(description, sort_keys=True).encode(), np.uint8)
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return save({**contiguous, _DESCRIPTION: text})


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Raises ValueError for anything that `pack` did not make."""
    try:
        arrays = load(bytes(data))
        return json.loads(arrays.pop(_DESCRIPTION).tobytes()), arrays
    except (SafetensorError, KeyError) as error:
        raise ValueError(f"not a stored model: {error}") from error


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays whose names start with `prefix`, without it."""
    return {
        name.removeprefix(prefix): array
        for name, array in arrays.items()
        if name.startswith(prefix)
    }
