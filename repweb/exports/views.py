import codecs
from collections.abc import Iterator
from itertools import chain

from django.core.exceptions import BadRequest
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.entities.models import Entity
from repweb.exports.formats import CONTENT_TYPES, export
from repweb.mentions.filters import MentionFilter


def attachment(content: Iterator[bytes], name: str, file_format: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name)}.{file_format}")
    return StreamingHttpResponse(
        content, CONTENT_TYPES[file_format], headers={"Content-Disposition": disposition}
    )


def for_excel(content: Iterator[bytes]) -> Iterator[bytes]:
    """Without this mark, Excel reads a CSV file as Windows-1252."""
    return chain([codecs.BOM_UTF8], content)


def export_response(
    selection: MentionFilter, file_format: str, details: bool = False, *, excel: bool = False
) -> StreamingHttpResponse:
    if file_format not in CONTENT_TYPES:
        raise BadRequest(f"The format must be one of {', '.join(CONTENT_TYPES)}.")
    visible = selection.user.entities() if selection.user else Entity.objects.all()
    entity = visible.filter(pk=selection.values.get("entity", 0)).first()
    content = export(selection, file_format, details=details)
    name = f"{entity or 'repweb'} mentions {timezone.now():%Y-%m-%d}"
    if excel and file_format == "csv":
        content = for_excel(content)
    return attachment(content, name, file_format)


@allow(Role.VIEWER)
def download(request: Request) -> StreamingHttpResponse:
    selection = MentionFilter(request.user, request.GET)
    details = bool(request.GET.get("details"))
    return export_response(selection, request.GET.get("format", "csv"), details, excel=True)
