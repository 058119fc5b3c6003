"""Every text that the starter learns from, with its labels."""

import csv
import gzip
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from classifier.lexical import wording
from classifier.tasks import CLASSES, Task

OWN_DATA = Path(__file__).parent / "data"
REPLAB, WRITTEN = "replab", "written"
HELD_OUT_PERCENT = 12
# RepLab's annotators call most plain mentions positive, and the other sets call them neutral.
# One head cannot serve both without guessing from the industry, so each has its own.
HEADS = {"dimension": Task.DIMENSION, "polarity": Task.POLARITY, "replab_polarity": Task.POLARITY}


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    wordings: list[str]
    source: np.ndarray
    topic: np.ndarray  # RepLab's name for the tweet's topic, else empty
    entity: np.ndarray
    domain: np.ndarray
    held_out: np.ndarray
    relabelled: np.ndarray  # the dimension is from data/replab-dimensions.csv
    labels: dict[str, np.ndarray]  # for each head: the class's number, or -1

    def __len__(self) -> int:
        return len(self.texts)

    def targets(self, head: str) -> np.ndarray:
        """One-hot rows, all zero where there is no label."""
        return (self.labels[head][:, None] == np.arange(len(CLASSES[HEADS[head]]))).astype("f")


def read_table(path: Path) -> list[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_corpus(data: Path) -> Corpus:
    rows = _replab_rows(data)
    rows += [
        row
        for row in read_table(data / "dimensions/extra.csv.gz")
        if row["source"] != "replab-rare"
    ]
    rows += [
        {**row, "source": f"polarity-{row['source']}"}
        for row in read_table(data / "polarity/extra.csv.gz")
    ]
    rows += [{**row, "source": WRITTEN} for row in read_table(OWN_DATA / "written-reputation.csv")]

    def column(name: str) -> np.ndarray:
        return np.array([row.get(name, "") for row in rows])

    labels = {}
    for head, task in HEADS.items():
        numbers = {name: number for number, name in enumerate(CLASSES[task])}
        labels[head] = np.array([numbers[row[head]] if row.get(head) else -1 for row in rows])
    # A topic's tweets of one day are near copies, so they are held out together.
    groups = [
        f"{row['entity']} {row['topic']} {row['created_at'][:10]}"
        if row["source"] == REPLAB and row["topic"]
        else row["text"][:40].lower()
        for row in rows
    ]
    held_out = np.array([zlib.crc32(group.encode()) % 100 < HELD_OUT_PERCENT for group in groups])
    texts = [row["text"] for row in rows]
    wordings = [wording(row["text"], row.get("urls", "")) for row in rows]
    columns = map(column, ("source", "topic", "entity", "domain"))
    return Corpus(texts, wordings, *columns, held_out, column("relabelled") != "", labels)


def _replab_rows(data: Path) -> list[dict[str, str]]:
    """RepLab's training tweets, with the dimension of those that have one."""
    domains = {row["name"]: row["domain"] for row in read_table(data / "replab/entities.csv")}
    rare = {
        (row["company"], row["text"]): row["dimension"]
        for row in read_table(data / "dimensions/extra.csv.gz")
        if row["source"] == "replab-rare"
    }
    given = {
        (row["entity"], row["tweet_id"]): row["dimension"]
        for row in read_table(data / "dimensions/train.csv.gz")
    }
    own = {
        int(row["row"]): row["dimension"] for row in read_table(OWN_DATA / "replab-dimensions.csv")
    }
    rows = read_table(data / "replab/train.csv.gz")
    for number, row in enumerate(rows):
        entity = row["entity"]
        dimension = given.get((entity, row["tweet_id"])) or rare.pop((entity, row["text"]), "")
        if not dimension and number in own:
            dimension, row["relabelled"] = own[number], "yes"
        row["dimension"] = dimension
        row |= {"source": REPLAB, "domain": domains[entity], "replab_polarity": row.pop("polarity")}
    return rows
