import csv

import pytest

from repweb.imports.reading import Post, PostFile, Refused, read_posts


@pytest.fixture
def folder(shared):
    return shared / "data" / "exports"


def test_every_replica_gives_the_expected_posts(folder):
    with (folder / "replicas" / "expected.csv").open(encoding="utf-8", newline="") as file:
        expected = list(csv.DictReader(file))
    replicas = [path for path in (folder / "replicas").iterdir() if "refuse" not in path.name]
    assert len(replicas) > 10
    for path in replicas:
        for post, row in zip(read_posts(path), expected, strict=True):
            text = row["text"]
            if path.name == "excel-spanish.csv":
                text = text.encode("cp1252", "ignore").decode("cp1252").strip()
            author = "" if path.suffix == ".js" else row["author"]
            created_at = f"{post.created_at:%Y-%m-%dT%H:%M:%SZ}"
            assert (post.tweet_id, created_at) == (row["tweet_id"], row["created_at"]), path.name
            assert (post.author, post.text, post.labels) == (author, text, {}), path.name


@pytest.mark.parametrize("name", ["refuse-chart-only.csv", "refuse-no-text.csv"])
def test_files_without_text_are_refused(folder, name):
    with pytest.raises(Refused, match="no post text"):
        list(read_posts(folder / "replicas" / name))


@pytest.mark.parametrize(
    ("name", "posts", "others"),
    [
        ("x-api-v1.json", 3, []),
        ("x-api-v1-retweet.json", 1, []),
        ("x-api-v2-pages.jsonl", 100, []),
        ("x-api-v2-flat.jsonl", 100, []),
        ("x-api-v2-stream.jsonl", 7, ["rejected"]),
        ("twarc.csv", 100, []),
        ("zeeschuimer.ndjson", 68, ["skipped"] * 9),
        ("bluesky.json", 40, []),
        ("mastodon.json", 20, []),
        ("sprinklr.xlsx", 150, []),
    ],
)
def test_real_files(folder, name, posts, others):
    with (folder / "real" / name).open("rb") as file:
        rows = list(PostFile(file, name))
    assert len({row.key for row in rows if isinstance(row, Post) and row.created_at}) == posts
    assert [row.outcome for row in rows if not isinstance(row, Post)] == others


def test_two_tools_agree_on_the_same_tweets(folder):
    pages, table = (
        [(post.key, post.author, post.original_author, post.text) for post in read_posts(path)]
        for path in (folder / "real" / "x-api-v2-pages.jsonl", folder / "real" / "twarc.csv")
    )
    assert pages == table
