"""Files of any size, made from RepLab's real tweets in ../shared."""

import csv
import gzip
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
BIG_ENTITY = "Barclays"
COLUMNS = ["entity", "tweet_id", "created_at", "author", "language", "text", "urls"]
START, SPAN = datetime(2026, 1, 1, tzinfo=UTC), timedelta(days=365)


def replab(split: str) -> list[dict[str, str]]:
    with gzip.open(
        SHARED / "replab" / f"{split}.csv.gz", "rt", encoding="utf-8", newline=""
    ) as file:
        return list(csv.DictReader(file))


def write_dev(path: Path) -> int:
    """The `dev` tweets as they are, without their labels."""
    rows = replab("dev")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return len(rows)


def write_recombined(path: Path, count: int, seed: int = 0) -> None:
    """A year of posts, half of them about one entity.

    Each text joins the first half of one tweet to the second half of another about the same
    entity. Nearly all are distinct, so nothing is saved by encoding a text once.
    """
    chance, tweets = random.Random(seed), defaultdict(list)
    for row in replab("train") + replab("dev"):
        tweets[row["entity"], row["language"]].append(row)
    others = [row for rows in tweets.values() for row in rows if row["entity"] != BIG_ENTITY]
    big = [row for rows in tweets.values() for row in rows if row["entity"] == BIG_ENTITY]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*COLUMNS, "followers"])
        for number in range(count):
            first = chance.choice(others if number % 2 else big)
            head = first["text"].split()
            tail = chance.choice(tweets[first["entity"], first["language"]])["text"].split()
            text = " ".join(head[: len(head) // 2] + tail[len(tail) // 2 :])
            author = int(chance.random() ** 3 * count / 3)  # a few authors write much
            followers = int(30 * random.Random(author).paretovariate(0.9)) % 10**8
            writer.writerow(
                [
                    first["entity"],
                    f"{seed}-{number}",
                    f"{START + SPAN * number / count:%Y-%m-%dT%H:%M:%SZ}",
                    f"author{author}",
                    first["language"],
                    text,
                    first["urls"],
                    followers,
                ]
            )
