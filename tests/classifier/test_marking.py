import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.marking import around_name, names_of, split_at_name
from classifier.posts import EntityProfile, Post
from classifier.vocabulary import plain

HERON = EntityProfile("Heron Bank", "Heron Savings Ltd", ("HSB",), ("ask_heron",))


@pytest.mark.parametrize(
    ("entity", "text", "names"),
    [
        (
            HERON,
            "heron bank or #HeronBank, ask @Ask_Heron",
            ["heron bank", "HeronBank", "Ask Heron"],
        ),
        (HERON, "Heron Savings beats a heron", ["Heron Savings"]),
        (HERON, "HERON closes a bank branch", ["heron"]),
        (HERON, "The bank is shut https://example.com/heron", []),
        (EntityProfile("Elk"), "Elks, elk's, @AskElkUK", ["Elk", "elk", "Elk"]),
        (HERON, "@HBcare my card is blocked, cc @ana", ["HBcare"]),
        (EntityProfile("Elk"), "a whelk in Elkton", []),
        (EntityProfile("C++ (x"), "I like c++ (x a lot", ["c++ (x"]),
        (EntityProfile("東芝"), "今日は東芝の株", ["東芝"]),
        (EntityProfile("#"), "a # sign", []),
    ],
)
def test_the_names_that_are_marked(entity, text, names):
    assert split_at_name(Post(entity, text))[1::2] == names


@given(st.text(max_size=12), st.lists(st.text(max_size=6), max_size=3), st.text(max_size=40))
def test_no_text_is_lost_whatever_the_names(name, aliases, text):
    post = Post(EntityProfile(name, aliases=tuple(aliases)), f"{text} {name} {text}")
    parts = split_at_name(post)
    assert "".join(parts) == plain(post.text)
    assert len(parts) % 2 == 1
    assert all(parts[1::2])


def test_only_names_bear_on_an_embedding():
    assert names_of(EntityProfile("Heron", description="A bank")) == names_of(
        EntityProfile("HERON")
    )
    assert names_of(EntityProfile("Heron", aliases=("HSB",))) != names_of(EntityProfile("Heron"))


def test_the_words_around_the_name():
    assert around_name(Post(HERON, "I saw a grey heron fishing today")) == "grey heron fishing"
    assert around_name(Post(HERON, "Heron")) == "Heron"
    assert around_name(Post(HERON, "No name here")) == ""
