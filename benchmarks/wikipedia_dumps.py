"""Writes SQL dumps of an invented wiki that has Wikipedia's shape, at any size.

    python benchmarks/wikipedia_dumps.py FOLDER [--shape simple|quarter] [--scale 0.1]

A few pages and categories get most of the links and members. On top of the stated numbers come
the rows that a loader must read and throw away: other namespaces, hidden categories, red links.
"""

import argparse
import gzip
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

WIKI = "simplewiki-20260101"
ROWS_PER_STATEMENT = 8000
HIDDEN_SHARE, OTHER_NAMESPACE_SHARE, WASTED_LINK_SHARE = 0.3, 1.0, 0.15
SYLLABLES = [a + b for a in "bcdfghklmnprstvwz" for b in ("a", "e", "i", "o", "u", "an", "er", "é")]
COLUMNS = {
    "page": "page_id int,page_namespace int,page_title varbinary(255),page_is_redirect tinyint,"
    "page_is_new tinyint,page_random double,page_touched binary(14),"
    "page_links_updated varbinary(14),page_latest int,page_len int,"
    "page_content_model varbinary(32),page_lang varbinary(35)",
    "redirect": "rd_from int,rd_namespace int,rd_title varbinary(255),rd_interwiki varbinary(32),"
    "rd_fragment varbinary(255)",
    "linktarget": "lt_id bigint,lt_namespace int,lt_title varbinary(255)",
    "page_props": "pp_page int,pp_propname varbinary(60),pp_value blob,pp_sortkey float",
    "categorylinks": "cl_from int,cl_sortkey varbinary(230),cl_timestamp timestamp,"
    "cl_sortkey_prefix varbinary(255),cl_type varbinary(6),cl_collation_id smallint,"
    "cl_target_id bigint",
    "pagelinks": "pl_from int,pl_from_namespace int,pl_target_id bigint",
}


@dataclass(frozen=True)
class Shape:
    titles: int
    redirect_share: float
    categories: int
    memberships: int
    links: int

    def scaled(self, scale: float) -> Shape:
        counts = ("titles", "categories", "memberships", "links")
        return replace(self, **{name: round(getattr(self, name) * scale) for name in counts})


SHAPES = {
    "simple": Shape(400_000, 0.29, 110_000, 2_200_000, 15_000_000),
    "quarter": Shape(5_000_000, 0.6, 600_000, 12_000_000, 0),
}


def write_dumps(folder: Path, shape: Shape, real_titles: Sequence[str] = ()) -> None:
    """`real_titles` come first, and lend their words to the rest, so that real text matches."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    words = [word for title in real_titles for word in title.split()] or _invented_words(random)
    titles = _distinct_titles(random, words, shape.titles, real_titles, lengths=(1, 4))
    hidden = max(shape.categories // 50, 1)
    categories = _distinct_titles(random, words, shape.categories + hidden, (), lengths=(2, 5))

    # Ids count through the titles, then the categories, then the pages of other namespaces.
    is_redirect = random.random(len(titles)) < shape.redirect_share
    articles, redirects = np.flatnonzero(~is_redirect) + 1, np.flatnonzero(is_redirect) + 1
    category_ids = np.arange(len(categories)) + len(titles) + 1
    visible_ids, hidden_ids = category_ids[:-hidden], category_ids[-hidden:]
    others = np.arange(round(len(titles) * OTHER_NAMESPACE_SHARE)) + category_ids[-1] + 1

    def named() -> Iterator[tuple[int, int, str]]:
        yield from ((n, 0, title) for n, title in enumerate(titles, 1))
        yield from ((n, 14, title) for n, title in enumerate(categories, len(titles) + 1))
        yield from ((n, 1 + n % 3, titles[n % len(titles)]) for n in others.data)

    redirect_ids = set(redirects.tolist())
    pages = (
        f"({n},{space},'{title}',{n in redirect_ids:d},0,0.{n * 7919 % 10**12},'20260101000000',"
        f"'20251201{n % 240000:06}',{n * 31},{n * 17 % 90000},'wikitext',NULL)"
        for n, space, title in named()
    )
    _write(folder, "page", pages)
    _write(folder, "linktarget", (f"({n},{space},'{title}')" for n, space, title in named()))

    # One redirect in a hundred points at any title, which makes chains and now and then a loop.
    ends = random.choice(articles, len(redirects))
    ends[::100] = random.integers(len(titles), size=len(ends[::100])) + 1
    pairs = zip(redirects.data, ends.data, strict=True)
    _write(folder, "redirect", (f"({n},0,'{titles[end - 1]}','','')" for n, end in pairs))
    properties = chain(
        (f"({n},'wikibase_item','Q{n}',NULL)" for n in articles.data),
        (f"({n},'disambiguation','',NULL)" for n in articles[::25].data),
        (f"({n},'hiddencat','',NULL)" for n in hidden_ids.data),
    )
    _write(folder, "page_props", properties)

    members = chain(
        _skewed_pairs(random, articles, visible_ids, shape.memberships),
        _skewed_pairs(random, articles, hidden_ids, round(shape.memberships * HIDDEN_SHARE)),
        _skewed_pairs(random, visible_ids, visible_ids, round(shape.categories * 2.7)),
    )
    kinds = ("page", "subcat")
    memberships = (
        f"({n},'{titles[n % len(titles)].upper()}','2025-02-17 13:31:43','',"
        f"'{kinds[n > len(titles)]}',1,{category})"
        for n, category in members
    )
    _write(folder, "categorylinks", memberships)
    if shape.links:
        links = chain(
            _skewed_pairs(random, articles, np.arange(len(titles)) + 1, shape.links),
            _skewed_pairs(random, articles, others, round(shape.links * WASTED_LINK_SHARE)),
        )
        _write(folder, "pagelinks", (f"({n},0,{target})" for n, target in links))


def _invented_words(random: np.random.Generator) -> list[str]:
    syllables = random.choice(SYLLABLES, (200_000, 3))
    return ["".join(word[: 2 + n % 2]).capitalize() for n, word in enumerate(syllables)]


def _distinct_titles(
    random: np.random.Generator,
    words: list[str],
    count: int,
    first: Sequence[str],
    lengths: tuple[int, int],
) -> list[str]:
    """As they stand in a dump: with underscores, and with quotes escaped."""
    titles = dict.fromkeys(first[:count])
    while missing := count - len(titles):
        choices = random.integers(len(words), size=(min(missing, 500_000), lengths[1])).tolist()
        for row in choices:
            title = " ".join(words[n] for n in row[: lengths[0] + row[-1] % 4])
            titles[title[0].upper() + title[1:]] = None
    return [t.replace(" ", "_").replace("\\", "\\\\").replace("'", "\\'") for t in titles]


def _skewed_pairs(
    random: np.random.Generator, sources: np.ndarray, targets: np.ndarray, count: int
) -> Iterator[tuple[int, int]]:
    """Distinct pairs in order of source, in which the targets' shares follow a power law."""
    popular_first = random.permutation(targets)
    count = min(count, len(sources) * len(targets) // 2)
    pairs = np.empty(0, np.int64)
    while missing := count - len(pairs):
        chosen = popular_first[(random.random(missing) ** 4 * len(targets)).astype(int)]
        pairs = np.sort(np.append(pairs, random.choice(sources, missing) << 32 | chosen))
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return zip((pairs >> 32).data, (pairs & 0xFFFFFFFF).data, strict=True)


def _write(folder: Path, table: str, rows: Iterable[str]) -> None:
    columns = ",\n".join("  `{}` {} NOT NULL".format(*c.split()) for c in COLUMNS[table].split(","))
    remaining = iter(rows)
    with gzip.open(folder / f"{WIKI}-{table}.sql.gz", "wt", 3, encoding="utf-8") as file:
        file.write(f"-- MariaDB dump\nCREATE TABLE `{table}` (\n{columns}\n) ENGINE=InnoDB;\n")
        file.write(f"/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;\n")
        while batch := ",\n".join(islice(remaining, ROWS_PER_STATEMENT)):
            file.write(f"INSERT INTO `{table}` VALUES\n{batch};\n")
        file.write(f"/*!40000 ALTER TABLE `{table}` ENABLE KEYS */;\n-- Dump completed\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="simple")
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    write_dumps(options.folder, SHAPES[options.shape].scaled(options.scale))
