"""Uploads RepLab without its labels, and lists the alerts that the product raises. Needs ../shared.

python -m benchmarks.alerts [--entities NAME...]

`train` is uploaded first and `dev` after it, as they were collected. The starter model was
fitted on `train`, so its predictions there are better than they would be on unseen tweets.
"""

import argparse
import csv
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path
from typing import NamedTuple

from benchmarks.product_measures import wait_idle
from benchmarks.product_posts import COLUMNS, SHARED, replab
from classifier.tasks import CLASSES, Task
from tests.support.installation import Installation

# Entity, day, whether it is a lasting level, and a word that its story's name or posts must have.
EVENTS = [
    ("HSBC", date(2012, 7, 17), False, "launder"),
    ("Barclays", date(2012, 6, 27), False, "libor"),
    ("Barclays", date(2012, 6, 28), False, "libor"),
    ("Bankia", date(2012, 6, 3), True, ""),
    ("Bankia", date(2012, 11, 28), True, ""),
    ("Bankia", date(2012, 11, 28), False, "plantilla"),
]
ALERTS = """SELECT e.name, kind, dimension, start, "end", negative, s.suggested_name,
                   (SELECT lower(string_agg(text, ' ')) FROM mentions_mention m
                    JOIN mentions_tweet t ON t.id = m.tweet_id WHERE m.story_id = s.id)
            FROM alerts_alert a JOIN entities_entity e ON e.id = a.entity_id
            LEFT JOIN stories_story s ON s.id = a.story_id
            WHERE NOT is_withdrawn ORDER BY 1, start"""


class Alert(NamedTuple):
    entity: str
    kind: str
    dimension: int | None
    start: date
    end: date
    negative: int
    story: str | None
    texts: str | None

    def __str__(self) -> str:
        dimension = "" if self.dimension is None else CLASSES[Task.DIMENSION][self.dimension]
        return (
            f"{self.entity}, {self.start} to {self.end}, {self.kind} {dimension}, "
            f"{self.negative} negative: {self.story}"
        )


def raised(folder: Path, splits: list[list[dict[str, str]]]) -> list[Alert]:
    installation = Installation(folder)
    installation.run("import_entities", SHARED / "replab" / "entities.csv")
    try:
        installation.up()
        for number, rows in enumerate(splits):
            with (path := folder / f"{number}.csv").open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
                writer.writeheader()
                writer.writerows(rows)
            installation.run("import_tweets", path)
            wait_idle(installation)
        return [Alert(*row) for row in installation.query(ALERTS)]
    finally:
        installation.stop()


def print_others(others: list[Alert], rows: list[dict[str, str]]) -> None:
    """An alert is borne out if RepLab has half as many negative tweets on its days, and five."""
    negative: dict[str, list[date]] = defaultdict(list)
    for row in rows:
        if row["polarity"] == "negative":
            negative[row["entity"]].append(date.fromisoformat(row["created_at"][:10]))
    print("\nOther alerts (? marks those that RepLab's own polarity labels do not bear out)")
    borne_out = 0
    for alert in others:
        labelled = sum(alert.start <= day <= alert.end for day in negative[alert.entity])
        borne_out += (is_borne_out := labelled >= max(5, alert.negative / 2))
        print(" " if is_borne_out else "?", alert)
    days = len({(row["entity"], row["created_at"][:10]) for row in rows})
    print(
        f"\n{len(others)} other alerts {dict(Counter(alert.kind for alert in others))} on "
        f"{len({alert.entity for alert in others})} of {len({row['entity'] for row in rows})} "
        f"entities, over {days:,} entity-days with tweets; {borne_out} borne out."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--entities", nargs="+", metavar="NAME", help="default: all 61")
    names = parser.parse_args().entities
    splits = [
        [row for row in replab(split) if not names or row["entity"] in names]
        for split in ("train", "dev")
    ]
    with tempfile.TemporaryDirectory() as folder:
        alerts = raised(Path(folder), splits)

    named, missed = set(), 0
    for entity, day, is_level, word in EVENTS:
        found = [
            alert
            for alert in alerts
            if (alert.entity, alert.kind == "level") == (entity, is_level)
            and alert.start <= day <= alert.end
            and word in (alert.texts or "")
        ]
        named |= {*found}
        missed += not found
        print(f"{entity}, {day}:", f"caught by {found[0]}" if found else "MISSED")
    print_others([alert for alert in alerts if alert not in named], splits[0] + splits[1])
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
