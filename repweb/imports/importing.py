"""Reads an upload into the database, a chunk at a time, from wherever it last stopped."""

import gc
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

from django.db import connection, transaction

from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.imports.assigning import NOTHING_MATCHES, Assigner
from repweb.imports.chunks import Chunk, lock_tweets, storable, store_chunk
from repweb.imports.models import Upload
from repweb.imports.reading import PostFile, Refused
from repweb.imports.retweets import Completions, complete, find_completions
from repweb.imports.stored_files import open_stored
from repweb.jobs.models import Job, JobCancelled
from repweb.training.steps import classify_later

# A small first chunk puts results on the dashboard at once; large ones are faster to store.
FIRST_CHUNK_ROWS = 200
CHUNK_ROWS = 10_000
CHUNK_CHARACTERS = 8_000_000


def _chunks(file: PostFile, assigner: Assigner, already_read: int) -> Iterator[Chunk]:
    chunk, size = Chunk(), FIRST_CHUNK_ROWS
    for item in islice(file, already_read, None):
        assert file.table
        chunk.add(item, file.table.table.name, assigner)
        if chunk.rows >= size or chunk.characters >= CHUNK_CHARACTERS:
            chunk.share_read = file.share_read
            yield chunk
            chunk, size = Chunk(), min(size * 4, CHUNK_ROWS)
    chunk.share_read = 1
    yield chunk


@transaction.atomic
def _commit(job: Job, upload: Upload, chunk: Chunk) -> None:
    lock_tweets()
    stored = Upload.objects.select_for_update(no_key=True).filter(pk=upload.pk).first()
    if stored is None:
        raise JobCancelled
    if stored.read != upload.read:
        raise UserError("The file was being read by two workers at once. Retry the job.")
    entity_ids = {entity for entities in chunk.entity_ids for entity in entities}
    if Entity.objects.filter(pk__in=entity_ids).count() < len(entity_ids):
        raise UserError("An entity in this file was erased while the file was being read.")
    if mention_ids := store_chunk(upload, chunk):
        upload.to_classify += len(mention_ids)
        classify_later(job, mention_ids)
    upload.save()
    expected = round(upload.to_classify / max(chunk.share_read, 1e-6))
    job.report(f"{upload.read:,} rows read", total=expected)


@transaction.atomic
def _commit_completions(job: Job, upload: Upload, completions: Completions) -> None:
    lock_tweets()
    mention_ids = complete(completions)
    classify_later(job, mention_ids)
    upload.completed_texts += sum(map(len, completions.values()))
    upload.to_classify += len(mention_ids)
    upload.save(update_fields=["completed_texts", "to_classify"])
    job.report(total=upload.to_classify)


def _close_connection() -> None:
    connection.close()


@contextmanager
def _tuned_for_bulk() -> Iterator[None]:
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    sys.setswitchinterval(0.0005)  # or the writer waits 5 ms for the reader after every query
    gc.set_threshold(200_000)  # rows hold no cycles, so searching them is wasted
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)


def _side_by_side(chunks: Iterator[Chunk], commit: Callable[[Chunk], None]) -> None:
    """Reads each chunk while PostgreSQL stores the one before it."""
    for chunk in islice(chunks, None if connection.in_atomic_block else 3):
        commit(chunk)  # a small file needs no second connection, and a transaction allows none
    with ThreadPoolExecutor(1) as writer, _tuned_for_bulk():
        storing: Future[None] | None = None
        try:
            for chunk in chunks:
                if storing:
                    storing.result()
                storing = writer.submit(commit, chunk)
        finally:
            if storing:
                writer.submit(_close_connection)
                storing.result()


def read_upload(job: Job, upload: Upload) -> None:
    if upload.is_read or upload.batch_id is None:
        return
    file = PostFile(open_stored(upload), upload.name, upload.options)
    assigner = Assigner(upload.entity_name, upload, is_sample=upload.is_sample)

    def commit(chunk: Chunk) -> None:
        upload.layout = upload.layout or (file.table.layout.name if file.table else "")
        _commit(job, upload, chunk)

    _side_by_side(_chunks(file, assigner, upload.read), commit)
    if not upload.added + upload.present:
        raise Refused(NOTHING_MATCHES)
    for completions in find_completions(upload.batch_id):
        _commit_completions(job, upload, completions)
    left_out = {storable(name): storable(why) for name, why in islice(file.left_out.items(), 20)}
    with transaction.atomic():
        Upload.objects.filter(pk=upload.pk).update(is_read=True, left_out=left_out)
        upload.parts.all().delete()
        job.report("Classifying")
