import pytest

from repweb.mentions.filters import MentionFilter
from tests.support.factories import make_mention

TEXTS = (
    "Hidden fees/charges again.Shocking",
    "Otra COMISIÓN de @Tidewater_Help",
    "No hidden costs, low fees <wow> https://t.co/abc",
    "Cup football on tidewater.example tonight",
)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("hidden fees", [0, 2]),
        ('"hidden fees"', [0]),
        ("“hidden fees”", [0]),
        ("fees -low", [0]),
        ('fees -"no hidden"', [0]),
        ("football OR shocking", [0, 3]),
        ("charges", [0]),
        ("comision", [1]),
        ("Comisión", [1]),
        ("@tidewater_help", [1]),
        ("hidden -@wow", [0]),
        ("wow", [2]),
        ("tidewater.example", [3]),
        ("fee", []),
        ("'; -- &|!(", []),
    ],
)
def test_words_are_found_as_people_type_them(entity, query, expected):
    ids = [make_mention(entity, text).pk for text in TEXTS]
    found = MentionFilter(None, {"q": query}).mentions().order_by("pk")
    assert [ids.index(mention.pk) for mention in found] == expected
