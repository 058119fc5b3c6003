"""Loads and removes the model-written sample: three invented companies and a category graph."""

from pathlib import Path

from django.db import transaction

from repweb.accounts.models import User
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.imports.entity_files import import_entities
from repweb.imports.uploads import start_import
from repweb.jobs.locks import Lock, transaction_lock
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.wikipedia.sample import load_sample_graph

DATA = Path(__file__).parent / "data"


@transaction.atomic
def load_sample(user: User | None = None) -> Job:
    transaction_lock(Lock.SETUP)  # a double click loads it once
    if Entity.objects.filter(is_sample=True).exists():
        raise UserError("The sample is loaded already.")
    with (DATA / "entities.csv").open("rb") as file:
        result = import_entities(file, "entities.csv", is_sample=True)
    if result.rejected:
        raise UserError(result.rejected[0].partition(": ")[2])
    load_sample_graph(DATA / "graph.json")
    with (DATA / "posts.csv").open("rb") as file:
        batch = start_import(file, "Sample data.csv", user=user, is_sample=True).batch
    assert batch and batch.job
    return batch.job


def remove_sample(user: User | None = None) -> Job:
    return enqueue("sample.remove", title="Remove the sample data", user=user, serial="sample")
