"""The sample's posts, with markup and formulas in every field that a user can write."""

import csv
import io
import json

from tests.support.sample_files import SAMPLE

MARKUP = "<img src=x onerror=alert(1)><a href=//x.invalid>%{y}</a>\"'"
GRANTED, HIDDEN = f"Norvale {MARKUP}", "Secretcorp"
FILE_NAME = f"={HIDDEN} <img src=x onerror=alert(1)>.csv"


def hostile_posts():
    """Two banks with the same crisis. Every trace of the second holds its name."""
    with (SAMPLE / "posts.csv").open(encoding="utf-8", newline="") as file:
        posts = [post for post in csv.DictReader(file) if post["entity"] == "Norvale"]
    out = io.StringIO()
    writer = csv.DictWriter(out, list(posts[0]))
    writer.writeheader()
    for post in posts:
        # Escaped, as a platform sends it: markup that is not is removed as a vendor's own.
        text = f"{post['text']} {MARKUP.replace('<', '&lt;').replace('>', '&gt;')}"
        writer.writerow(post | {"entity": GRANTED, "author": post["author"] + MARKUP, "text": text})
        secret = {"entity": HIDDEN} | {name: HIDDEN + post[name] for name in ("tweet_id", "author")}
        writer.writerow(post | secret | {"text": post["text"].replace("Norvale", HIDDEN)})
    return out.getvalue().encode()


def hostile_graph():
    graph = json.loads((SAMPLE / "graph.json").read_bytes())
    for article in graph["articles"]:
        article["abstract"] += MARKUP
        article["categories"] = [f"{category} {MARKUP}" for category in article["categories"]]
    return graph
