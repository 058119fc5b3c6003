"""Starts imports. The page, the command, the API and the sample all come through here."""

import io
from dataclasses import asdict
from datetime import timedelta
from pathlib import PureWindowsPath
from typing import IO, Any

from django.db import transaction
from django.utils import timezone

from repweb.accounts.models import User
from repweb.imports import stored_files
from repweb.imports.assigning import NOTHING_MATCHES, Assigner
from repweb.imports.chunks import storable
from repweb.imports.models import Upload, UploadPart
from repweb.imports.reading import Options, Post, PostFile, Refused, limits
from repweb.imports.reading.files import damage_refused
from repweb.imports.remembering import with_remembered
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.mentions.models import Batch

IMPORT_JOB = "imports.batch"
DRAFT_LIFE = timedelta(days=1)
CHECKED_ROWS = 20_000  # beyond these, a file with nothing to import fails in its job


def check(
    file: IO[bytes], name: str, options: Options, entity: str = "", *, is_sample: bool = False
) -> None:
    """Raises, before anything is stored, if the file must be refused or needs an answer."""
    if len(entity) > limits.MAX_NAME_CHARACTERS or storable(entity) != entity:
        raise Refused(f"An entity's name is text of up to {limits.MAX_NAME_CHARACTERS} characters.")
    with damage_refused():
        for table in PostFile(file, name, options).tables():
            table.calendar()
    assigner = Assigner(entity, is_sample=is_sample)
    for count, item in enumerate(PostFile(file, name, options)):
        has_entity = isinstance(item, Post) and (entity or item.entity or assigner.matches(item))
        if has_entity or count > CHECKED_ROWS:
            return
    raise Refused(NOTHING_MATCHES)


def _create(file: IO[bytes], name: str, **fields: Any) -> tuple[Upload, list[int]]:
    """Stores the parts that are read first, and returns the numbers of the others."""
    size = file.seek(0, io.SEEK_END)
    limits.check_file_size(size)
    _forget_abandoned()
    upload = Upload.objects.create(
        name=storable(PureWindowsPath(name).name)[-200:] or "upload",
        size=size,
        fingerprint=stored_files.fingerprint(file, size),
        **fields,
    )
    first, rest = stored_files.part_numbers(size)
    stored_files.store_parts(upload, file, first)
    return upload, rest


def _forget_abandoned() -> None:
    Upload.objects.filter(batch=None, created_at__lt=timezone.now() - DRAFT_LIFE).delete()
    UploadPart.objects.filter(upload__batch__job__state=Job.State.CANCELLED).delete()


def save_draft(file: IO[bytes], name: str, **fields: Any) -> Upload:
    """Keeps a file while the analyst looks at its preview."""
    with transaction.atomic():
        upload, rest = _create(file, name, **fields)
        stored_files.store_parts(upload, file, rest)
    return upload


@transaction.atomic
def begin(draft: Upload, options: Options, entity: str, *, is_partial: bool = False) -> Upload:
    """Queues a draft that has passed `check`. A second call changes nothing."""
    upload = Upload.objects.select_for_update().get(pk=draft.pk)
    if upload.batch_id is None:
        user = upload.created_by
        job = enqueue(IMPORT_JOB, {"upload_id": upload.pk}, title=f"Import {upload}", user=user)
        upload.batch = Batch.objects.create(
            name=upload.name, job=job, is_partial=is_partial, created_by=user
        )
        upload.entity_name, upload.choices = entity, asdict(options)
        upload.save()
    return upload


def start_import(
    file: IO[bytes],
    name: str,
    *,
    entity: str = "",
    options: Options | None = None,
    user: User | None = None,
    is_partial: bool = False,
    is_sample: bool = False,
) -> Upload:
    """Checks a seekable file, stores it and queues its job, which is `.batch.job`.

    Raises Refused, or Ambiguous if the dates need an answer, and then stores nothing.
    """
    options, entity = options or Options(), entity.strip()
    options = with_remembered(file, name, options)
    check(file, name, options, entity, is_sample=is_sample)
    with transaction.atomic():
        draft, rest = _create(file, name, created_by=user, is_sample=is_sample)
        upload = begin(draft, options, entity, is_partial=is_partial)
    stored_files.store_parts(upload, file, rest)  # a worker is already reading the first ones
    return upload
