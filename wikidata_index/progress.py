from collections.abc import Callable

type Progress = Callable[[str, float], None]
"""Takes what is being done, and the share of the work that is finished (0 to 1)."""


def silent(step: str, share: float) -> None:
    """The progress report of a caller that wants none."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The report of a step that takes the work from `start` to `end`."""
    return lambda step, share: progress(step, start + share * (end - start))
