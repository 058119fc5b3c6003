"""The model-written category graph that stands in until a real Wikipedia is loaded."""

import json
from pathlib import Path

from repweb.wikipedia.index import quick_loader


def load_sample_graph(path: Path) -> bool:
    """Returns False, and changes nothing, when a real wiki is loaded or being loaded."""
    with quick_loader() as loader:
        return loader.load_sample(json.loads(path.read_bytes()))


def remove_sample_graph() -> None:
    with quick_loader() as loader:
        loader.remove_sample()
