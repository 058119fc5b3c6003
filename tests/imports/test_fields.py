from datetime import UTC, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.tasks import Task
from repweb.imports.reading import Ambiguous, Refused, values
from repweb.imports.reading.date_spellings import read_spelling
from repweb.imports.reading.text import clean, guard, unguard
from tests.support.files import as_csv, as_jsonl, as_xlsx, id_at, read, read_rows, texts

MOMENT = "2025-03-04T22:10:00+00:00"
ID = id_at(MOMENT)
LINK = f"https://x.com/ann/status/{ID}"


def one(**cells):
    [post] = read(as_csv(["text", *cells], ["some words", *cells.values()]))
    return post


def dates(*cells, **options):
    posts = read(as_csv(("text", "date"), *(("words", cell) for cell in cells)), **options)
    return [post.created_at.isoformat() for post in posts]


@pytest.mark.parametrize(
    "supplied", [ID, "1.90E+18", "1,89705E+18", ID[:15] + "0000", ID[:17] + "00", "7", "", "doc_1"]
)
def test_the_id_is_recovered_from_the_link(supplied):
    post = one(id=supplied, url=LINK)
    assert (post.tweet_id, post.author, post.key) == (ID, "ann", one(id=ID).key)


@pytest.mark.parametrize("wrapped", [f"'{ID}", f'="{ID}"', f"ID:{ID}", f"{ID}.0"])
def test_a_protected_id_is_unwrapped(wrapped):
    assert one(id=wrapped).tweet_id == ID


def test_a_link_to_another_tweet_does_not_replace_the_id():
    assert one(id=ID, url="https://x.com/bob/status/1234567890123456789").tweet_id == ID


@pytest.mark.parametrize("supplied", ["1", "007", "1.90E+18", ID[:15] + "0000"])
def test_a_row_number_or_a_damaged_id_never_merges_two_posts(supplied):
    first, second = read(as_csv(("id", "text"), (supplied, "one"), (supplied, "another")))
    assert first.key != second.key
    assert first.tweet_id == supplied


def test_an_id_in_a_number_cell_is_known_to_be_damaged():
    [post] = read(as_xlsx([("id", "text"), (float(ID), "words")]), "a.xlsx")
    assert not post.has_real_id


@pytest.mark.parametrize(
    "spelling",
    [
        "2025-03-04T22:10:00.000Z",
        "2025-03-05 03:40:00+05:30",
        "Tue Mar 04 22:10:00 +0000 2025",
        "Tue, 04 Mar 2025 17:10:00 -0500",
        "Tue Mar 04 2025 23:10:00 GMT+0100 (Central European Standard Time)",
        "Mar 4, 2025 · 10:10 PM UTC",
        "March 4th, 2025 at 2:10pm PST",
        "4 de marzo de 2025, 23:10 CET",
        "4. März 2025 23:10 CET",
        "04-Mar-25 22:10 GMT",
        "2025/03/04 22:10 UTC",
        "1741126200",
        "1741126200000",
    ],
)
def test_usual_spellings_of_a_date(spelling):
    assert dates(spelling) == [MOMENT]


@pytest.mark.parametrize(
    "local",
    [
        "04/03/2025 23:10",
        "3/4/25 5:10 PM",
        "25-03-05 07:10",
        "2025-03-04",
        "45720.965",
        "2025-04-03T23:10",
        "",
    ],
)
def test_an_id_settles_the_zone_and_the_order(local):
    assert one(id=ID, date=local).created_at.isoformat() == MOMENT


def test_ids_settle_the_rows_that_have_none_through_a_change_of_clocks():
    content = as_csv(
        ("text", "id", "date"),
        ("news in winter", "", "05/03/2025 10:00"),
        ("tweet", ID, "04/03/2025 23:10"),
        ("tweet", id_at("2025-06-02T08:00:00+00:00"), "02/06/2025 10:00"),
        ("news in summer", "", "03/06/2025 10:00"),
    )
    winter, _, _, summer = read(content)
    assert winter.created_at == datetime(2025, 3, 5, 9, tzinfo=UTC)
    assert summer.created_at == datetime(2025, 6, 3, 8, tzinfo=UTC)


def test_an_id_from_another_network_does_not_set_the_date():
    assert one(id="109308024717987001", date=MOMENT).created_at.isoformat() == MOMENT


def test_what_nothing_settles_is_asked():
    with pytest.raises(Ambiguous, match=r"Line 2.*03/04/2025") as asked:
        dates("03/04/2025 10:00")
    assert asked.value.options == ("date_order", "timezone")
    assert dates("03/04/2025 10:00", date_order="dmy", timezone="Europe/Madrid") == [
        "2025-04-03T08:00:00+00:00"
    ]
    with pytest.raises(Refused, match="not a time zone"):
        dates(MOMENT, timezone="../Madrid")


def test_a_late_row_can_settle_the_order():
    assert dates(*["03/04/2025"] * 400, "03/25/2025")[0] == "2025-03-04T00:00:00+00:00"


def test_a_two_digit_year_that_may_come_first_is_asked_about():
    with pytest.raises(Ambiguous):
        dates("25-03-14", "25-03-15")
    assert dates("25-03-14", "25-03-15", date_order="ymd")[1].startswith("2025-03-15")
    assert dates("14/03/25", "15/03/25")[1].startswith("2025-03-15")


def test_rows_that_contradict_each_other_settle_nothing():
    with pytest.raises(Ambiguous):
        dates("25/03/2025", "03/25/2025", "03/04/2025")


def test_date_and_time_in_two_spreadsheet_columns():
    rows = [("Text", "Date", "Time (UTC)"), ("words", datetime(2025, 3, 4), "22:10")]
    assert read(as_xlsx(rows), "a.xlsx")[0].created_at.isoformat() == MOMENT
    assert one(Fecha="2025-03-04", Hora=time(15, 10), timezone="-0700").created_at.hour == 22


def test_an_unreadable_date_is_rejected_and_a_missing_one_is_not():
    bad, missing = read_rows(as_csv(("text", "date"), ("a", "last week"), ("b", "n/a")))
    assert "last week" in bad.reason
    assert missing.created_at is None


@given(
    st.datetimes(datetime(2006, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%d.%m.%y %I:%M:%S %p", "%A %d %B %Y, %H:%M:%S"]),
)
def test_a_written_date_reads_back(moment, form):
    expected = moment.replace(microsecond=0, tzinfo=UTC).isoformat()
    assert dates(moment.strftime(form), date_order="dmy", timezone="UTC") == [expected]


@given(st.text("0123456789-/.: +TZEapm,²", max_size=30))
def test_no_text_breaks_the_readers_of_dates_and_counts(text):
    spelling, count = read_spelling(text), values.read_count(text)
    assert spelling is None or spelling.days
    assert count is None or 0 <= count < 2**31


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("fees &amp; fines &amp;amp; &#39;more&#39;", "fees & fines & 'more'"),
        ('<p>one<br>two</p><p><a href="x"><b>three</b></a></p>', "one\ntwo\n\nthree"),
        ("I <3 it <sarcasm> a<b and c>d", "I <3 it <sarcasm> a<b and c>d"),
        ("&lt;b&gt; is a tag", "<b> is a tag"),
        ("https://a.example/?x=1&copy=2", "https://a.example/?x=1&copy=2"),
        ("late <U+0001F644>", "late 🙄"),
        (r"b'it\'s late\xe2\x80\xa6'", "it's late…"),
        ("mÃ¡s â‚¬5", "más €5"),
        (" cafe\u0301\0\r\nnext ", "café\nnext"),
    ],
)
def test_text_is_restored_to_what_was_written(raw, expected):
    assert clean(raw) == expected


@given(st.text("'=+-@\ta", max_size=5))
def test_the_formula_guard_is_exactly_reversible(text):
    assert guard(text)[:1] not in tuple("=+-@\t")
    assert unguard(guard(text)) == text


@pytest.mark.parametrize(
    ("typed", "count"),
    [("1,234", 1234), ("1.234", 1234), ("1 234", 1234), ("1.2K", 1200), ("12.0", 12), ("?", None)],
)
def test_counts(typed, count):
    assert one(followers=typed).followers == count


@pytest.mark.parametrize(
    ("task", "typed", "label"),
    [
        ("dimension", "products and services", "Products & Services"),
        ("dimension", "PRODUCTS", "Products & Services"),
        ("dimension", "Gobernanza", "Governance"),
        ("dimension", "None", "No dimension"),
        ("relevance", "yes", "related"),
        ("relevance", "Not related", "unrelated"),
        ("polarity", " Negativo ", "negative"),
    ],
)
def test_labels_as_people_type_them(task, typed, label):
    assert one(**{task.upper(): typed}).labels == {Task(task): label}


def test_what_is_not_a_label():
    unknown = one(dimension="Marketing", Sentiment="negative")
    assert not unknown.labels
    assert "Marketing" in unknown.unread_labels[0]
    assert not one(polarity="negative", polarity_source="model", polarity_confidence="0.9").labels
    assert one(polarity="negative", polarity_source="Analyst").labels


def test_only_web_addresses_are_kept_as_links():
    assert one(url="javascript:alert(1)").link == ""


def test_a_retweet_takes_the_text_of_its_included_original():
    page = {
        "data": [
            {
                "id": ID,
                "author_id": "1",
                "text": "RT @bob: The whole…",
                "referenced_tweets": [{"type": "retweeted", "id": "5"}],
            }
        ],
        "includes": {
            "users": [{"id": "1", "username": "ann"}, {"id": "2", "username": "bob"}],
            "tweets": [{"id": "5", "author_id": "2", "text": "The whole story"}],
        },
    }
    [post] = read(as_jsonl(page), "a.jsonl")
    assert (post.author, post.original_author, post.text) == ("ann", "bob", "The whole story")


def test_a_field_that_first_appears_late_in_json_is_read():
    late = {"text": "cut…", "extended_tweet": {"full_text": "cut no longer"}, "likes": 4}
    last = read(as_jsonl(*[{"text": "words"}] * 400, late), "a.jsonl")[-1]
    assert (last.text, last.likes) == ("cut no longer", 4)


def test_a_news_row_without_a_body_gives_its_headline():
    assert texts(as_csv(("Title", "Content"), ("Bank fined", ""), ("x", "A tweet"))) == [
        "Bank fined",
        "A tweet",
    ]


def test_text_is_found_by_its_content_or_as_chosen():
    content = as_csv(("Nr", "Verbatim", "Note"), (1, "The queue was far too long", "ok"))
    assert texts(content) == ["The queue was far too long"]
    assert texts(content, columns={"text": "note"}) == ["ok"]
    with pytest.raises(Refused, match="The columns are: Nr, Verbatim, Note"):
        read(content, columns={"text": "Body"})


def test_a_link_that_many_rows_share_is_not_taken_for_their_own():
    rows = [
        ("cy", f"Look at {LINK}", LINK),
        ("dee", "RT @ann: the original", LINK),
        ("ann", "the original", LINK),
    ]
    quoting, retweet, original = read(as_csv(("author", "text", "url"), *rows))
    assert len({quoting.key, retweet.key, original.key}) == 3
    assert original.tweet_id == ID


def test_unknown_names_for_the_date_and_the_link_are_borne_out_by_their_values():
    post = one(**{"User Created": "2010-01-01", "Tweet Posted Time (UTC)": "04 Mar 2025 22:10:00"})
    assert post.created_at.isoformat() == MOMENT
    assert one(**{"Quoted Tweet URL": f"{LINK}1", "Original Tweet Link": LINK}).tweet_id == ID


def test_the_fuller_of_two_text_columns_is_used():
    start = "The queue at the branch was"
    assert texts(as_csv(("fullText", "text"), (f"{start}…", f"{start} long"))) == [f"{start} long"]


def test_a_source_column_counts_wherever_its_first_value_is():
    rows = [("a", "", "")] * 400 + [("b", "negative", "model")]
    assert not read(as_csv(("text", "polarity", "polarity_source"), *rows))[-1].labels


def test_known_words_in_a_row_do_not_make_it_the_header():
    assert texts("text,a,b,c\nhello,tweet,post,user\n") == ["hello"]
