"""Exports, and bringing them back."""

import csv
import io
import json
import zipfile

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from classifier.tasks import CLASSES, Task
from repweb.entities.models import Entity
from repweb.exports import writers
from repweb.exports.formats import export
from repweb.imports.reading.labels import exported_label, stamped_confidence
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label, Mention, Prediction, Tweet
from tests.support.factories import make_entity, make_mention
from tests.support.files import as_csv, as_xlsx, id_at, imported

pytestmark = pytest.mark.usefixtures("handed_on")
MOMENT = "2025-03-04T22:10:07Z"
ROWS = [
    (id_at(MOMENT), MOMENT, "ann", "=1+1 is the fee"),
    (id_at(MOMENT, 2), MOMENT, "bob", '@orla "hi",\nbye 🙄'),
    ("007", "", "-cy", "'+quoted &amp;lt;b&amp;gt; _x0041_ &lt;b&gt;"),
    ("", "", "", "🙄 long" * 9000),
]


def exported(file_format="csv", **options):
    return b"".join(export(MentionFilter(None, {}), file_format, **options))


def table():
    return list(csv.DictReader(io.StringIO(exported().decode(), newline="")))


def stored():
    return list(
        Tweet.objects.order_by("pk").values_list("tweet_id", "created_at", "author", "text")
    )


def predict(code):
    Mention.objects.update(**{f"{task}_predicted": code for task in Task})
    Prediction.objects.all().delete()
    confidences = {f"{task}_confidence": 0.8764 for task in Task}
    for mention in Mention.objects.all():
        Prediction.objects.create(mention=mention, version_id=0, **confidences)


def start_afresh():
    Entity.objects.all().delete()
    Tweet.objects.all().delete()


@pytest.fixture
def classified(handed_on):
    imported(as_csv(("id", "date", "author", "text"), *ROWS))
    predict(0)


def test_the_columns_are_the_fixed_ones(classified):
    first = table()[0]
    assert ",".join(first) == (
        "entity,tweet_id,created_at,author,text,relevance,relevance_source,relevance_confidence,"
        "dimension,dimension_source,dimension_confidence,polarity,polarity_source,"
        "polarity_confidence,filter_method,dimension_method"
    )
    assert list(first.values())[1:7] == [*ROWS[0][:3], "'=1+1 is the fee", "related", "model"]
    assert float(first["dimension_confidence"]) == pytest.approx(0.8764, abs=0.001)


def test_xlsx_has_text_cells_and_no_formula(classified):
    content = exported("xlsx")
    rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(content))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert rows[1][1:5] == list(ROWS[0])
    assert max(len(str(cell).encode("utf-16-le")) // 2 for row in rows for cell in row) < 32_768
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("details", [False, True])
@pytest.mark.parametrize("file_format", ["csv", "xlsx", "jsonl"])
def test_a_round_trip_changes_nothing_and_makes_no_label(
    classified, monkeypatch, file_format, details
):
    monkeypatch.setattr(writers, "SHEET_ROWS", 3)
    before, content = stored(), exported(file_format, details=details)
    predict(1)
    upload = imported(content, f"a.{file_format}", entity="")
    assert (upload.present, upload.labels_unread, stored()) == (4, 0, before)
    start_afresh()
    imported(content, f"a.{file_format}", entity="")
    assert stored() == before
    assert not Label.objects.exists()


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize("saved_as", ["csv", "xlsx"])
def test_only_the_cells_corrected_in_a_spreadsheet_become_labels(classified, saved_as, elsewhere):
    rows = table()[:3]
    rows[1]["dimension"], rows[2]["polarity"] = "gobernanza", "NEGATIVE"
    for row in rows:  # as Excel would save them, in Spain
        number = float(row["tweet_id"])
        row["tweet_id"] = f"{number:.6G}".replace(".", ",") if saved_as == "csv" else number
        for task in Task:
            level = row[f"{task}_confidence"]
            row[f"{task}_confidence"] = (
                level.replace(".", ",") if saved_as == "csv" else float(level)
            )
    sheet = [list(rows[0]), *(list(row.values()) for row in rows)]
    start_afresh() if elsewhere else predict(1)
    upload = imported(as_csv(*sheet, separator=";") if saved_as == "csv" else as_xlsx(sheet))
    assert upload.added == (3 if elsewhere else 0)
    assert set(Label.objects.values_list("mention__tweet__author", "task", "value")) == {
        ("bob", "dimension", CLASSES[Task.DIMENSION].index("Governance")),
        ("-cy", "polarity", CLASSES[Task.POLARITY].index("negative")),
    }


def test_a_sheet_saved_without_its_emoji_or_its_ids_still_finds_its_posts(classified):
    before, row = stored(), table()[1] | {"polarity": "negative"}
    row["text"] = row["text"].replace("🙄", "??")
    for tweet_id in ("1.89705E+18", row["tweet_id"]):
        imported(as_csv(row, (row | {"tweet_id": tweet_id}).values()).encode("cp1252"))
        assert (stored(), Label.objects.get().mention.tweet.author) == (before, "bob")


def test_a_rounded_confidence_is_reported_and_makes_no_label(classified):
    row = table()[0] | {"polarity": "negative", "polarity_confidence": "0.88"}
    upload = imported(as_csv(row, row.values()))
    assert "set polarity_source to analyst" in upload.problems.get().reason
    assert not Label.objects.exists()


@given(st.sampled_from(Task), st.integers(0, 7), st.floats(0, 1))
def test_a_stamped_confidence_names_its_label_and_keeps_its_value(task, position, confidence):
    label = CLASSES[task][position % len(CLASSES[task])]
    number = float(stamped_confidence(task, label, confidence))
    assert exported_label(task, str(number)) == label
    assert abs(number - confidence) <= 0.001


def test_a_viewer_downloads_only_the_filtered_mentions_of_granted_entities(
    entity, viewer, client_for
):
    make_mention(entity, "wanted", polarity="negative")
    make_mention(entity, "filtered out")
    make_mention(make_entity("Orla"), "not granted", polarity="negative")
    client, address = client_for(viewer), reverse("exports:download")
    response = client.get(address, {"polarity": "negative", "format": "jsonl"})
    assert [json.loads(line)["text"] for line in response.getvalue().splitlines()] == ["wanted"]
    assert client.get(address, {"format": "pdf"}).status_code == 400


def test_a_workbook_has_a_sheet_for_each_table():
    content = writers.workbook_bytes({"R&D": (["name", "n"], [["=a", 2]]), "Empty": (["x"], [])})
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    assert workbook.sheet_names == ["R&D", "Empty"]
    assert workbook.get_sheet_by_index(0, load_merged_cells=False).to_python() == [
        ["name", "n"],
        ["=a", 2],
    ]
