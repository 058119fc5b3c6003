"""What an earlier release stored opens whole. Each backup is of some of the sample's posts."""

import csv
import io
from pathlib import Path

import pytest

from tests.support.client import Administrator
from tests.support.installation import wait_until

BACKUPS = sorted((Path(__file__).parent / "backups").iterdir())
TASKS = ("relevance", "dimension", "polarity")


def exported(installation):
    return list(csv.DictReader(io.StringIO(installation.run("export_tweets").stdout)))


def labels(rows):
    return [
        (row["tweet_id"], task, row[task])
        for row in rows
        for task in TASKS
        if row[f"{task}_source"] == "analyst"
    ]


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_an_old_installation_is_brought_up_to_date_by_starting_it(installation, backup):
    installation.run("restore", backup)
    before = exported(installation)
    assert (len(before), len(labels(before))) == (101, 18)
    assert all(row[task] for row in before for task in TASKS)  # the old predictions

    client = Administrator(installation.up("--workers", 1))
    rebuilds = "SELECT id FROM jobs_job WHERE arguments->>'trigger' = 'rebuild'"
    [(job,)] = wait_until(lambda: installation.query(rebuilds))
    assert client.finished({"id": job})["state"] == "done"

    after = exported(installation)
    assert labels(after) == labels(before)
    for old, new in zip(before, after, strict=True):
        for column in ("entity", "tweet_id", "created_at", "text", "filter_method"):
            assert old[column] == new[column]
    assert {row["filter_method"] for row in after} == {"cirg-1", "hybrid"}
    live = "SELECT id FROM training_modelversion WHERE is_live AND trigger = 'rebuild'"
    assert installation.query("SELECT DISTINCT version_id FROM mentions_prediction") == (
        installation.query(live)
    )
    [(entity,)] = installation.query("SELECT id FROM entities_entity WHERE name = 'Alpaca'")
    question = {"entity_id": entity, "text": "Alpaca Airways lost my suitcase"}
    assert client.api("/classify", "POST", json=question)["polarity"]["value"] == "negative"
