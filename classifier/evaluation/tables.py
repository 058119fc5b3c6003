"""Lays results out as tables, for the terminal and for pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from classifier.tasks import Task

if TYPE_CHECKING:
    from classifier.evaluation.results import Measured, Result

_TITLES = {Task.RELEVANCE: "Filtering", Task.DIMENSION: "Dimensions", Task.POLARITY: "Polarity"}
_HEADINGS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "macro_f1": "Macro-F1",
    "paper_f": "Paper's F",
    "reliability": "Reliability",
    "sensitivity": "Sensitivity",
    "f": "F(R,S)",
}
_WITH_INTERVAL = ("accuracy", "macro_f1", "f")


@dataclass(frozen=True)
class Cell:
    value: str
    interval: str
    is_best: bool


@dataclass(frozen=True)
class Table:
    title: str
    posts: int
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]  # a method and its scores
    parts: list[Table]  # the same, for each domain and each language


def tables(results: Sequence[Result]) -> list[Table]:
    found = []
    for task, classes in dict.fromkeys((each["task"], each["classes"]) for each in results):
        same = [each for each in results if (each["task"], each["classes"]) == (task, classes)]
        parts = []
        for label, groups in (
            ("Domain", {each["method"]: each["by_domain"] for each in same}),
            ("Language", {each["method"]: each["by_language"] for each in same}),
        ):
            keys = groups[same[0]["method"]]
            parts += [
                _table(f"{label}: {key}", {method: by[key] for method, by in groups.items()}, [])
                for key in sorted(keys)
                if len(keys) > 1
            ]
        title = _TITLES[Task(task)] + (f", {classes} classes" if task == Task.DIMENSION else "")
        found.append(_table(title, {each["method"]: each for each in same}, parts))
    return found


def as_text(table: Table, indent: str = "") -> str:
    grid = [["Method", *table.headings]]
    for method, cells in table.rows:
        grid.append([method, *(f"{cell.value} {cell.interval}".strip() for cell in cells)])
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = [f"{table.title} ({table.posts:,} posts)"]
    lines += ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in grid]
    own = "\n".join(indent + line for line in lines)
    return "\n\n".join([own, *(as_text(part, "    ") for part in table.parts)])


def _table(title: str, by_method: dict[str, Measured], parts: list[Table]) -> Table:
    first = next(iter(by_method.values()))
    names = [name for name in _HEADINGS if name in first["scores"]]
    best = {name: max(each["scores"][name] for each in by_method.values()) for name in names}

    def cell(measured: Measured, name: str) -> Cell:
        low, high = measured["intervals"][name]
        score, is_main = measured["scores"][name], name in _WITH_INTERVAL
        interval = f"({low:.3f}-{high:.3f})" if is_main else ""
        return Cell(f"{score:.3f}", interval, is_main and round(score, 3) == round(best[name], 3))

    rows = [(method, [cell(each, name) for name in names]) for method, each in by_method.items()]
    return Table(title, first["posts"], [_HEADINGS[name] for name in names], rows, parts)
