"""Input files made from the product's own model-written sample."""

import csv
import json
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import quote

SAMPLE = Path(__file__).resolve().parents[2] / "repweb" / "sample" / "data"


def write_posts(path, rows, tag=""):
    """With a `tag`, every id and text differs from those of any other tag."""
    with (SAMPLE / "posts.csv").open(encoding="utf-8", newline="") as file:
        posts = list(csv.DictReader(file))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(posts[0]))
        writer.writeheader()
        for number, post in enumerate(islice(cycle(posts), rows)):
            mark = f"{tag}-{number}"
            own = {"tweet_id": mark, "text": f"{post['text']} {mark}"} if tag else {}
            writer.writerow(post | own)
    return path


def write_wikipedia(folder, filler=0):
    """The sample's graph as DBpedia files, with `filler` more articles to make the load last."""
    articles = json.loads((SAMPLE / "graph.json").read_bytes())["articles"]
    articles += [{"title": f"Filler {n}", "categories": [f"Group {n % 50}"]} for n in range(filler)]

    def resource(title):
        return f"<http://dbpedia.org/resource/{quote(title.replace(' ', '_'), safe=':')}>"

    label, subject = (
        "http://www.w3.org/2000/01/rdf-schema#label",
        "http://purl.org/dc/terms/subject",
    )
    folder.mkdir(exist_ok=True)
    (folder / "labels_en.ttl").write_text(
        "".join(
            f"{resource(a['title'])} <{label}> {json.dumps(a['title'])}@en .\n" for a in articles
        )
    )
    (folder / "article_categories_en.ttl").write_text(
        "".join(
            f"{resource(article['title'])} <{subject}> {resource(f'Category:{category}')} .\n"
            for article in articles
            for category in article["categories"]
        )
    )
    return folder
