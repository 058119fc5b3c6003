"""Builds small files of posts, and imports them without classifying."""

import csv
import io
import json
from datetime import datetime

import xlsxwriter

from repweb.imports.reading import Options, Post, PostFile
from repweb.imports.uploads import start_import
from repweb.jobs.running import run_jobs


def id_at(moment, sequence=1):
    """A tweet id that encodes this ISO time."""
    milliseconds = int(datetime.fromisoformat(moment).timestamp() * 1000) - 1288834974657
    return str(milliseconds << 22 | 0x16B000 | sequence)


def as_csv(*rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def as_jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_xlsx(*sheets):
    file = io.BytesIO()
    options = {"strings_to_formulas": False, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(file, options) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def opened(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def read_rows(content, name="posts.csv", **options):
    return list(PostFile(opened(content), name, Options(**options)))


def read(content, name="posts.csv", **options):
    return [row for row in read_rows(content, name, **options) if isinstance(row, Post)]


def texts(content, name="posts.csv", **options):
    return [post.text for post in read(content, name, **options)]


def imported(content, name="posts.csv", entity="Tidewater Bank", **given):
    upload = start_import(opened(content), name, entity=entity, **given)
    run_jobs(upload.batch.job)
    upload = type(upload).objects.get(pk=upload.pk)
    assert upload.batch.job.state == "done", upload.batch.job.error
    return upload
