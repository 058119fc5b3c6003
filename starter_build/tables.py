"""Reads the training files into rows of one form."""

import csv
import gzip
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from classifier.posts import EntityProfile, Post
from classifier.tasks import RELATED

OWN_DATA = Path(__file__).parent / "data"
REPLAB, WRITTEN = "replab", "written"
# What a label of data/labels.csv.gz counts for, beside one that came with its set.
OWN_LABEL = 0.7


@dataclass
class Row:
    post: Post
    source: str
    related: bool = True
    sense: str = ""  # what the name stands for here, where that is known
    group: str = ""  # shared by near copies
    votes: list[tuple[str, str, float]] = field(default_factory=list)  # head, class, weight

    def vote(self, labels: dict[str, str], weight: float = 1) -> Row:
        heads = ("dimension", "polarity", "replab_polarity")
        self.votes += [(head, labels[head], weight) for head in heads if labels.get(head)]
        return self


def read_table(path: Path) -> list[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_rows(data: Path) -> list[Row]:
    profiles = {row["name"]: row for row in read_table(OWN_DATA / "profiles.csv")}
    tables = {
        REPLAB: list(_replab(data, profiles)),
        "dimensions": list(_extra(data / "dimensions/extra.csv.gz", "", profiles)),
        "polarity": list(_extra(data / "polarity/extra.csv.gz", "polarity-", profiles)),
        WRITTEN: list(_written()),
    }
    for labels in read_table(OWN_DATA / "labels.csv.gz"):
        row = tables[labels["table"]][int(labels["row"])]
        row.vote(labels, OWN_LABEL).sense = labels["sense"] or row.sense
    # The rare dimensions' tweets are RepLab's, and `_replab` has taken their labels.
    return [row for rows in tables.values() for row in rows if row.source != "replab-rare"]


def _replab(data: Path, profiles: dict[str, dict[str, str]]) -> Iterator[Row]:
    entities = {
        row["name"]: EntityProfile(
            row["name"],
            row["full_name"],
            domain=row["domain"],
            description=profiles[row["name"]]["description"],
        )
        for row in read_table(data / "replab/entities.csv")
    }
    rare = {
        (row["company"], row["text"]): row
        for row in read_table(data / "dimensions/extra.csv.gz")
        if row["source"] == "replab-rare"
    }
    given = {(r["entity"], r["tweet_id"]): r for r in read_table(data / "dimensions/train.csv.gz")}
    for row in read_table(data / "replab/train.csv.gz"):
        name, related = row["entity"], row["relevance"] == RELATED
        post = Post(entities[name], row["text"], row["author"], row["language"], row["urls"])
        found = given.get((name, row["tweet_id"])) or rare.pop((name, row["text"]), {})
        # A topic's tweets of one day are near copies.
        group = row["topic"] and f"{name} {row['topic']} {row['created_at'][:10]}"
        labels = {"dimension": found.get("dimension", ""), "replab_polarity": row["polarity"]}
        yield Row(post, REPLAB, related, post.entity.description * related, group).vote(labels)


def _extra(path: Path, prefix: str, profiles: dict[str, dict[str, str]]) -> Iterator[Row]:
    for row in read_table(path):
        profile = profiles.get(row["company"], {})
        description = profile.get("description", "")
        entity = EntityProfile(
            profile.get("short", row["company"]),
            domain=description.rpartition(" ")[2],
            description=description,
        )
        yield Row(Post(entity, row["text"]), prefix + row["source"], sense=description).vote(row)


def _written() -> Iterator[Row]:
    """The `description` of an unrelated post is of the other sense of the name."""
    for row in read_table(OWN_DATA / "written.csv.gz"):
        related = row["relevance"] == RELATED
        entity = EntityProfile(
            row["name"],
            row["full_name"],
            domain=row["domain"],
            description=row["description"] * related,
        )
        sense = row["description"] or row["domain"]
        yield Row(Post(entity, row["text"]), WRITTEN, related, sense).vote(row)
