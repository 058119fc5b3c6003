from typing import Any

from repweb.imports.erasing import ERASE_JOB, run_erasure
from repweb.imports.importing import read_upload
from repweb.imports.models import Upload
from repweb.imports.uploads import IMPORT_JOB
from repweb.jobs.models import Job
from repweb.jobs.queue import handler

handler(ERASE_JOB)(run_erasure)


@handler(IMPORT_JOB)
def import_batch(job: Job, upload_id: int) -> dict[str, Any] | None:
    upload = Upload.objects.filter(pk=upload_id).first()
    if upload is None:
        return None
    read_upload(job, upload)
    upload.refresh_from_db()
    return upload.summary()
