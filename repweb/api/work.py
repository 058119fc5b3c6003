"""Uploads and training, which answer at once with a job to follow."""

from typing import Any

from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Status, UploadedFile

from repweb.accounts.access import Request, get_entity
from repweb.api import schemas
from repweb.api.access import ANALYST
from repweb.errors import UserError
from repweb.imports.models import Upload
from repweb.imports.reading import Ambiguous, Options
from repweb.imports.reading.layouts import CHOOSABLE
from repweb.imports.uploads import start_import
from repweb.jobs.models import Job
from repweb.training.requests import start_retraining

router = Router(tags=["Uploads and jobs"], auth=ANALYST)


@router.post("/batches", response={202: schemas.BatchOut})
def upload(request: Request, file: File[UploadedFile], choices: Form[schemas.UploadOptions]) -> Any:
    """Takes any file that the upload page takes."""
    columns = dict(choice.partition("=")[::2] for choice in choices.columns)
    if columns.keys() - set(CHOOSABLE):
        raise UserError(f"columns: use FIELD=COLUMN, with one of {', '.join(CHOOSABLE)}.")
    assert file.file
    try:
        started = start_import(
            file.file,
            file.name or "",
            entity=choices.entity,
            options=Options(columns, choices.encoding, choices.date_order, choices.timezone),
            user=request.user,
            is_partial=choices.is_partial,
        )
    except Ambiguous as question:
        raise UserError(f"{question} Give {' and '.join(question.options)}.") from question
    return Status(202, _described(started))


@router.get("/batches/{int:batch_id}", response=schemas.BatchOut)
def read_batch(request: Request, batch_id: int) -> dict[str, Any]:
    return _described(get_object_or_404(Upload, batch__pk=batch_id))


@router.post("/retrain", response={202: schemas.JobOut})
def retrain(request: Request, body: schemas.RetrainIn) -> Any:
    """A method that is left out stays as it is."""
    entity = get_entity(request, body.entity_id) if body.entity_id else None
    methods = body.filter_method or "", body.dimension_method or ""
    return Status(202, start_retraining(request.user, entity, *methods))


@router.get("/jobs/{int:job_id}", response=schemas.JobOut)
def read_job(request: Request, job_id: int) -> Job:
    return get_object_or_404(Job, pk=job_id)


def _described(upload: Upload) -> dict[str, Any]:
    assert upload.batch
    return {"id": upload.batch_id, "job": upload.batch.job, **upload.summary()}
