import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.papers.chunking import chunk, context_phrases, longest_phrases, searchable
from tests.papers.toy_wiki import ToyWiki

TITLES = """Apple|Apple Inc.|AT&T|AC/DC|3.5|3|5|T|New York|York|New York Times|Times|The|Los|Help|\
Help!|Bank|Bank account|Account|Don|Climate change|HTTP|RT|Example|İzmir|Macy's|BMW|BMW X5|Art"""
WIKI = ToyWiki({title: [] for title in TITLES.split("|")}, redirects={"NYT": "New York Times"})


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("The New York Times in York", ["new york times", "york"]),
        ("my bank, account closed", ["bank", "account"]),
        ("my bank\naccount", ["bank", "account"]),
        ("my bank  account", ["bank account"]),
        ("my bank\N{NO-BREAK SPACE}account", ["bank account"]),
        ("Apple Inc. and AT&T like AC/DC 3.5", ["apple inc.", "at&t", "ac/dc", "3.5"]),
        ("version 5.3 of B&T", []),
        ("banking applesauce", []),
        ("los the", []),
        ("help! help", ["help", "help"]),
        ("don't touch Apple’s bank at Macy’s", ["apple", "bank", "macy's"]),
        ("#ClimateChange #bank_account #BMWX5", ["climate change", "bank account"]),
        ("bank #account", ["bank", "account"]),
        ("RT @apple: http://example.com/bank www.example.com ART", ["art"]),
        ("BMW/Apple", ["bmw", "apple"]),
    ],
)
def test_longest_phrases(text, phrases):
    assert longest_phrases(text, WIKI) == phrases


def test_offsets_point_into_the_text_as_written():
    text = "RT @x: İzmir  loves #ClimateChange,  NEW   YORK http://t.co/1 and NYT"
    found = [(text[p.start : p.end], WIKI.title(p.page)) for p in chunk(text, WIKI)]
    assert found == [
        ("İzmir", "İzmir"),
        ("ClimateChange", "Climate change"),
        ("NEW   YORK", "New York"),
        ("NYT", "New York Times"),
    ]


def test_context_phrases_overlap():
    assert set(context_phrases("the New York Times", WIKI)) == {
        "new york",
        "new york times",
        "york",
        "times",
    }


PIECES = [*TITLES.split("|"), *" \n\t#@_.,'’&İΣß", "  ", "http://", "RT", "Change", "😀"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join))
def test_phrases_are_ordered_and_spell_their_span(text):
    def letters(words):
        return [c for c in words.lower().replace("ς", "σ") if c.isalnum()]

    phrases = chunk(text, WIKI)
    assert [phrase.text for phrase in phrases] == longest_phrases(text, WIKI)
    assert {phrase.text for phrase in phrases} <= set(context_phrases(text, WIKI))
    done = 0
    for phrase in phrases:
        assert done <= phrase.start < phrase.end <= len(text)
        assert letters(text[phrase.start : phrase.end]) == letters(phrase.text)
        assert phrase.text in searchable(text)
        done = phrase.end
