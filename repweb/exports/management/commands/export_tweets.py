import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.exceptions import BadRequest
from django.http import QueryDict
from tqdm import tqdm

from repweb.errors import UserError
from repweb.exports.formats import CONTENT_TYPES, export
from repweb.imports.assigning import entity_called
from repweb.mentions.filters import FilterForm, MentionFilter
from repweb.runtime.command import DatabaseCommand


def selection_for(entity: str | None, query: str) -> MentionFilter:
    parameters = QueryDict(query.removeprefix("?")).dict()
    if unknown := parameters.keys() - FilterForm.base_fields.keys():
        raise UserError(f"Unknown filter {min(unknown)}. Use {', '.join(FilterForm.base_fields)}.")
    if entity is not None:
        parameters["entity"] = str(entity_called(entity).pk)
    try:
        return MentionFilter(None, parameters)
    except BadRequest as error:
        raise UserError(str(error)) from error


def write_whole(path: Path, content: Iterator[bytes]) -> None:
    """A failed export leaves an earlier file of that name as it was."""
    path = path.resolve() if path.is_file() else path
    draft = path.with_name(f".{path.name}.part") if path.is_file() or not path.exists() else path
    try:
        with draft.open("wb") as out:
            out.writelines(content)
        if draft != path:
            draft.replace(path)
    finally:
        if draft != path:
            draft.unlink(missing_ok=True)


def with_progress(content: Iterator[bytes]) -> Iterator[bytes]:
    with tqdm(desc="Export", unit="B", unit_scale=True, delay=1) as bar:
        for block in content:
            bar.update(len(block))
            yield block


class Command(DatabaseCommand):
    help = "Exports every mention, unrelated ones too, with its labels and predictions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--entity", metavar="NAME")
        add("--out", type=Path, metavar="FILE", help="default: standard output")
        add("--format", choices=CONTENT_TYPES, help="default: by the file's extension, else csv")
        add(
            "--filter",
            default="",
            metavar="QUERY",
            help="as in a page's address: polarity=negative",
        )
        add("--details", action="store_true", help="add the language, links and counts")

    def handle(self, *, entity: str | None, out: Path | None, **given: Any) -> None:
        extension = out.suffix[1:].lower().replace("ndjson", "jsonl") if out else ""
        file_format = given["format"] or (extension if extension in CONTENT_TYPES else "csv")
        selection = selection_for(entity, given["filter"])
        content = with_progress(export(selection, file_format, details=given["details"]))
        if out and str(out) != "-":
            if not out.parent.is_dir():
                raise UserError(f"There is no folder {out.parent}.")
            write_whole(out, content)
        else:
            sys.stdout.buffer.writelines(content)
            sys.stdout.buffer.flush()
