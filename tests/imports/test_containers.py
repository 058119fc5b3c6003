import gzip
import io
import json
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from repweb.imports.reading import Post, PostFile, Refused, SetAside, json_values, limits
from tests.support.files import as_csv, as_jsonl, as_xlsx, opened, read, read_rows, texts

TEXTS = ["Más colas en Tidewater, otra vez", 'They said "soon";\nit costs €5', "Café — très bien"]
ROWS = [("id", "text"), *enumerate(TEXTS)]
RECORDS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def set_aside(rows):
    return [(row.line, row.outcome) for row in rows if isinstance(row, SetAside)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_separator_and_encoding(separator, encoding):
    assert texts(as_csv(*ROWS, separator=separator).encode(encoding)) == TEXTS


@pytest.mark.parametrize("text", ["🙄🙄", "ñ", "«¡¿€?!»", "Банк", "银行", "“a”…", "😂 §±¶ ™®© ½"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_tiny_file_is_not_misread(text, encoding):
    assert texts(f"text\n{text}\n".encode(encoding)) == [text]


def test_another_encoding_can_be_named():
    assert texts("text\nБанк закрыт".encode("cp1251"), encoding="cp1251") == ["Банк закрыт"]
    with pytest.raises(Refused, match="not a known encoding"):
        read("text\nhello", encoding="rot13")


def test_bytes_outside_the_named_encoding_cost_only_their_row():
    rows = read_rows(b"text\ngood\ncaf\xe9\nfine", encoding="utf-8")
    assert set_aside(rows) == [(3, "rejected")]
    assert "encoding" in rows[1].reason


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", as_jsonl(*RECORDS)),
        ("a.json", json.dumps(RECORDS, indent=2).encode("utf-16")),
        ("a.json", json.dumps({"statuses": RECORDS, "search_metadata": {}})),
        ("a.json", json.dumps({"message": "ok", "response": {"tweets": RECORDS}})),
        ("a.json", json.dumps({"text": dict(enumerate(TEXTS))})),
        ("a.json", json.dumps(dict(enumerate(RECORDS)))),
        ("a.json", json.dumps(TEXTS)),
        ("a.txt", "".join(json.dumps(record, indent=1) for record in RECORDS)),
        ("tweets.js", "window.YTD.tweets.part0 = " + json.dumps([{"tweet": r} for r in RECORDS])),
        ("a.xlsx", as_xlsx([["These are my notes on the export"]], ROWS)),
        ("a.xlsx", as_xlsx(ROWS[:2], [ROWS[0], *ROWS[2:]])),
        ("a.xls", as_csv(*ROWS, separator="\t")),
        ("a.csv.gz", gzip.compress(as_csv(*ROWS).encode())),
        ("a.zip", zipped(**{"a.xlsx": as_xlsx(ROWS), "README.txt": "Read these notes first"})),
        ("a.zip", zipped(**{"a.csv": as_csv(*ROWS[:2]), "b.json": json.dumps(RECORDS[1:])})),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_containers_give_the_same_posts(name, content):
    assert texts(content, name) == TEXTS


def test_an_x_archive_gives_its_tweets_and_not_its_private_messages():
    archive = zipped(
        **{
            "data/tweets.js": 'window.YTD.tweets.part0 = [{"tweet": {"full_text": "public"}}]',
            "data/direct-messages.js": 'window.YTD.dm.part0 = [{"text": "private"}]',
        }
    )
    assert texts(archive, "archive.zip") == ["public"]


def test_a_member_without_posts_is_left_out_and_named():
    archive = zipped(**{"chart.csv": "Date,Count\n2025-01-01,4", "posts.csv": as_csv(*ROWS)})
    file = PostFile(opened(archive), "a.zip")
    assert len(list(file)) == 3
    assert "no post text" in file.left_out["chart.csv"]


def test_plain_text_keeps_its_commas_and_quotes():
    lines = ['"Great", they said', "Slow, rude, and dear", "comment", "[sigh] no, never"]
    assert texts("\n\n".join(lines), "Pasted text") == lines


def test_a_table_without_a_header_keeps_its_first_row():
    rows = [(number, f"The branch was shut on day {number}") for number in range(3)]
    assert texts(as_csv(*rows)) == [text for _, text in rows]


def test_a_single_column_keeps_unquoted_commas():
    assert texts("Tweet\nSlow, rude\nFine") == ["Slow, rude", "Fine"]


def test_titles_notices_totals_and_repeated_headers_are_not_posts():
    header = ("ID", " Full Text ", "Author", "Author")
    content = as_csv(
        ("Title:", "March"),
        (),
        header,
        ("Trial version hides some rows", "", "", ""),
        (1, "first\nof two lines", "ann", "x"),
        header,
        (2, "second", "", "bob"),
        ("Total", "", 2, ""),
    )
    rows = read_rows(content)
    assert [(row.line, row.author) for row in rows if isinstance(row, Post)] == [
        (5, "ann"),
        (8, "bob"),
    ]
    assert set_aside(rows) == [(4, "skipped"), (7, "skipped"), (9, "skipped")]


def test_a_stray_quote_never_swallows_the_rows_after_it():
    content = 'id,text,author\n1,"open, never closed,ann\n2,fine,bob\n3,"Wow" I said,cy\n4,a,b,c\n'
    rows = read_rows(content)
    assert [row.text for row in rows if isinstance(row, Post)] == ["fine", '"Wow" I said']
    assert set_aside(rows) == [(2, "rejected"), (5, "rejected")]


@pytest.mark.parametrize("broken", ['{"text": "cut', '{"text":', "{nonsense}", "17"])
@pytest.mark.parametrize("position", [0, 1, 3])
def test_a_broken_json_line_costs_only_itself(broken, position):
    lines = as_jsonl(*RECORDS).splitlines()
    lines.insert(position, broken)
    rows = read_rows("\n".join(lines), "a.jsonl")
    assert [row.text for row in rows if isinstance(row, Post)] == TEXTS
    assert set_aside(rows) == [(position + 1, "rejected")]


@pytest.mark.parametrize("indent", [None, 1])
def test_json_larger_than_the_buffer_is_streamed(monkeypatch, indent):
    monkeypatch.setattr(json_values, "_BLOCK", 40)
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 500)
    assert texts(json.dumps({"data": RECORDS * 30}, indent=indent), "a.json") == TEXTS * 30


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"id,text\n", "no rows"),
        (b"Date,Count\n2025-03-04,5\n2025-03-05,7\n", "no post text"),
        (b"author,text,bio\nann,,I write about banks a lot\n", "no post text"),
        (b"%PDF-1.7 ...", "kind of file"),
        (b"<html><table></table></html>", "web page"),
        (gzip.compress(b"text\n" + b"some words\n" * 99)[:-20], "damaged"),
        (as_xlsx(ROWS)[:900], "damaged"),
        (b'{"text": "a", "x": ' + b"[" * 101 + b"]" * 101 + b"}", "100 levels"),
        (b"[" * 100_000, "100 levels"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a"))))), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(content, reason):
    with pytest.raises(Refused, match=reason):
        read(content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped(a=data)])
def test_a_file_over_the_size_limit_is_refused_before_any_row(monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2_000_000)
    with pytest.raises(Refused, match="2 GB"):
        next(iter(PostFile(opened(pack(b"text\n" + b"some words\n" * 300_000)), "a")))


def test_a_sheet_with_a_cell_in_its_far_corner_is_refused():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("ZZ200000", "far")
    with pytest.raises(Refused, match="cells"):
        read(file.getvalue(), "a.xlsx")


def test_a_post_over_the_limit_is_a_rejected_row():
    rows = read_rows(as_csv(["text"], ["a" * 100_000], ["b" * 100_001], ["c"]))
    assert set_aside(rows) == [(3, "rejected")]
    assert "100,000" in rows[1].reason


PIECES = [
    *',;\t"\n\r{}[]:\\\x00 é',
    *("text", '"text"', "date", "id", "url", "dimension", "null", "1e99", "3/4/25", "10:00", "²"),
    *("data", '"data"', '"includes"', "&#0;", "\\ud800", "9" * 19, "2025-03-04", "followers"),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["a.csv", "a.json", "a"]))
def test_any_text_is_read_or_refused(pieces, name):
    try:
        posts = read("".join(pieces), name)
    except Refused as error:
        assert str(error)
    else:
        assert all(post.text.encode() and "\0" not in post.text for post in posts)
